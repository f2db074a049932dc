package device

import (
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/errs"
)

// CallNative lets another library queue work that writes some spans and reads
// others, in order with all else that touches them. call gets the backend's own
// stream, with its context current, and must not use the device's methods. It cannot be recorded.
func (q Queue) CallNative(name string, call func(stream uintptr) error, writes []Span, reads ...Span) error {
	q = q.within("CallNative")
	return q.locked(func(d *Device) error {
		native, ok := q.stream.driver.(driver.NativeCaller)
		switch {
		case call == nil:
			return errNilFunction
		case !ok || q.recording != nil:
			return errs.Unsupported("%s needs a native stream that is not recording", name)
		}
		var uses []use
		for i, span := range append(writes[:len(writes):len(writes)], reads...) {
			uses = append(uses, use{Span: span, writes: i < len(writes)})
		}
		return q.submit(name, uses, func(*batch) error {
			d.stats.Launches++
			return native.CallNative(call)
		})
	})
}
