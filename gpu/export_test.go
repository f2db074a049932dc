package gpu

// ForgetPlugins lets a test that loads plugins run again.
func ForgetPlugins() {
	plugins.Lock()
	defer plugins.Unlock()
	plugins.kernels = nil
}
