package vulkan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"github.com/puregpu/puregpu/internal/dl"
)

// instance is a VkInstance and its devices. One that starts is never destroyed:
// that would unload the vendors' drivers, which leave threads behind.
type instance struct {
	handle   handle
	vk       instanceFunctions
	adapters []*adapter
	// listMatrices is 0 unless some driver has cooperative matrices.
	listMatrices dl.Proc
}

// plainInstances holds the instance without validation for each library, since
// making one loads every installed driver.
var plainInstances = struct {
	sync.Mutex
	byLibrary map[string]*instance
}{byLibrary: map[string]*instance{}}

// openInstance uses the first library that has a device. On macOS a loader may
// be installed that does not know of MoltenVK, which also works without one.
func openInstance(libraries []string, validate func(string)) (*instance, error) {
	var reasons []error
	for _, name := range libraries {
		inst, err := instanceOf(name, validate)
		if err == nil {
			return inst, nil
		}
		reasons = append(reasons, err)
	}
	return nil, errors.Join(reasons...)
}

func instanceOf(name string, validate func(string)) (*instance, error) {
	library, err := dl.Open(name)
	if err != nil {
		return nil, err
	}
	// Old loaders and drivers do not survive being started from two threads at once.
	plainInstances.Lock()
	defer plainInstances.Unlock()
	if inst := plainInstances.byLibrary[library.Name]; inst != nil && validate == nil {
		return inst, nil
	}
	inst, err := newInstance(library, validate)
	if err == nil && validate == nil {
		plainInstances.byLibrary[library.Name] = inst
	}
	return inst, err
}

func newInstance(library *dl.Library, validate func(string)) (*instance, error) {
	getProcAddr, err := library.Require("vkGetInstanceProcAddr")
	if err != nil {
		return nil, err
	}
	inst := new(instance)
	if inst.handle, err = createInstance(getProcAddr, validate != nil); err != nil {
		return nil, err
	}
	if err := bind(&inst.vk, getProcAddr, inst.handle); err != nil {
		return nil, err
	}
	inst.listMatrices = dl.Proc(getProcAddr.Call(inst.handle, uintptr(unsafe.Pointer(cString("vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR")))))
	if err = inst.findAdapters(); err == nil && validate != nil {
		err = forwardMessages(getProcAddr, inst.handle, validate)
	}
	if err != nil {
		inst.vk.DestroyInstance.Call(inst.handle, 0)
		return nil, err
	}
	return inst, nil
}

func createInstance(getProcAddr dl.Proc, validate bool) (handle, error) {
	var vk globalFunctions
	if err := bind(&vk, getProcAddr, 0); err != nil {
		return 0, err
	}
	available, err := extensionNames(func(count *uint32, items *vkExtensionProperties) uintptr {
		return vk.EnumerateInstanceExtensionProperties.Call(0, uintptr(unsafe.Pointer(count)), uintptr(unsafe.Pointer(items)))
	})
	if err != nil {
		return 0, err
	}
	info := vkInstanceCreateInfo{
		header: header{sType: vkStructureTypeInstanceCreateInfo},
		pApplicationInfo: &vkApplicationInfo{
			header:      header{sType: vkStructureTypeApplicationInfo},
			pEngineName: cString("puregpu"),
			apiVersion:  vkAPIVersion12,
		},
	}
	var extensions []string
	if available[vkKHRPortabilityEnumerationExtensionName] { // the loader otherwise hides MoltenVK
		extensions = append(extensions, vkKHRPortabilityEnumerationExtensionName)
		info.flags = vkInstanceCreateEnumeratePortabilityBitKHR
	}
	if validate {
		extensions = append(extensions, requestValidation(&info)...)
	}
	info.enabledExtensionCount, info.ppEnabledExtensionNames = cStrings(extensions)

	var created handle
	err = check("vkCreateInstance", vk.CreateInstance.Call(uintptr(unsafe.Pointer(&info)), 0, uintptr(unsafe.Pointer(&created))))
	switch resultOf(err) {
	case vkErrorLayerNotPresent:
		if validate {
			err = fmt.Errorf("the layer %s is not installed, or its library does not load: %w", validationLayer, err)
		}
	case vkErrorIncompatibleDriver:
		err = fmt.Errorf("the Vulkan loader found no usable driver: %w", err)
	}
	return created, err
}

func (inst *instance) findAdapters() error {
	handles, err := enumerate("vkEnumeratePhysicalDevices", func(count *uint32, items *handle) uintptr {
		return inst.vk.EnumeratePhysicalDevices.Call(inst.handle, uintptr(unsafe.Pointer(count)), uintptr(unsafe.Pointer(items)))
	})
	if err != nil {
		return fmt.Errorf("the Vulkan drivers found no device: %w", err)
	}
	if len(handles) == 0 {
		return errors.New("the Vulkan drivers found no device")
	}
	for _, physical := range handles {
		inst.adapters = append(inst.adapters, probe(inst, physical))
	}
	rankAdapters(inst.adapters)
	return nil
}

// rankAdapters sorts by kind, and within a kind puts those first that can open.
func rankAdapters(adapters []*adapter) {
	kind := func(a *adapter) int {
		switch a.properties.deviceType {
		case vkPhysicalDeviceTypeDiscreteGPU:
			return 0
		case vkPhysicalDeviceTypeIntegratedGPU:
			return 1
		case vkPhysicalDeviceTypeCPU:
			return 3
		}
		return 2
	}
	unusable := func(a *adapter) int { return min(len(a.missing()), 1) }
	slices.SortStableFunc(adapters, func(a, b *adapter) int {
		return cmp.Or(kind(a)-kind(b), unusable(a)-unusable(b))
	})
	for i, a := range adapters {
		a.info.Index = i
	}
}
