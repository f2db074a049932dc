package metalsim

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/puregpu/puregpu/internal/dl"
)

// object is an Objective-C object. Its handle is never used again.
type object struct {
	handle  uintptr
	class   string // with a + for the class itself
	value   any
	answers properties
	// callerRefs are the references that the caller owns, and heldRefs those of pools and other objects.
	callerRefs, heldRefs int
	holds                []*object
	permanent            bool
	dealloc              func()
}

type pool struct {
	token   uintptr
	objects []*object
}

// call is one message or function call. The lock is held.
type call struct {
	*Sim
	thread uintptr
	self   *object
	args   []uintptr
}

type (
	method  func(c *call) uintptr
	methods map[string]method
)

// violation is the panic that ends a call which breaks a rule.
type violation string

func require(ok bool, format string, args ...any) {
	if !ok {
		panic(violation(fmt.Sprintf(format, args...)))
	}
}

func (s *Sim) handle(thread uintptr, name string, args [8]uintptr) uintptr {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case violation:
			s.violations = append(s.violations, name+": "+string(cause))
		default:
			panic(cause)
		}
	}()
	c := &call{Sim: s, thread: thread, args: args[:]}
	run := functions[name]
	if run == nil {
		if args[0] == 0 { // a message to nil does nothing
			return 0
		}
		require(len(s.pools[thread]) > 0, "the thread has no autorelease pool")
		c.self, c.args = c.object(0, ""), args[1:]
		run = s.method(c.self, name)
		require(run != nil, "%s does not respond to it on macOS %d", c.self.class, s.options.MacOS)
	}
	if s.count(name) != 0 {
		return 0
	}
	return run(c)
}

// introduced has the macOS that brought each of the newer selectors.
var introduced = map[string]int{"bindings": 13, "setMathMode:": 15, "setMathFloatingPointFunctions:": 15}

func (s *Sim) method(o *object, selector string) method {
	switch {
	case s.options.MacOS < introduced[selector]:
		return nil
	case selector == "retain":
		return func(c *call) uintptr { return c.self.owned() }
	case selector == "release":
		return func(c *call) uintptr { return c.disown(c.self) }
	case selector == "respondsToSelector:":
		return func(c *call) uintptr {
			return boolean(c.method(o, dl.String((*[2]uintptr)(dl.Pointer(c.args[0]))[1])) != nil)
		}
	}
	if value, ok := o.answers[selector]; ok {
		return func(c *call) uintptr { return c.property(value) }
	}
	return classes[o.class][selector]
}

// properties are an object's constant answers: words, bools, strings and arrays of other such objects.
type properties map[string]any

func (c *call) property(value any) uintptr {
	switch value := value.(type) {
	case bool:
		return boolean(value)
	case string:
		return c.autorelease(c.newString(value))
	case []properties:
		var elements []*object
		for _, element := range value {
			elements = append(elements, c.newObject("MTLBinding", nil, element))
		}
		return c.autorelease(c.newArray(elements))
	}
	return uintptr(value.(int))
}

// boolean leaves noise above the one byte that a BOOL defines.
func boolean(b bool) uintptr {
	if b {
		return 0x5a00 | 1
	}
	return 0x5a00
}

func (s *Sim) newObject(class string, value any, answers properties) *object {
	s.lastHandle += 16
	o := &object{handle: s.lastHandle, class: class, value: value, answers: answers}
	s.objects[o.handle] = o
	return o
}

func (s *Sim) newString(text string) *object {
	return s.newObject("NSString", []byte(text+"\x00"), nil)
}

func (s *Sim) newArray(elements []*object) *object {
	array := s.newObject("NSArray", nil, properties{"count": len(elements)})
	for _, element := range elements {
		array.hold(element)
	}
	return array
}

// owned gives the caller a reference.
func (o *object) owned() uintptr {
	o.callerRefs++
	return o.handle
}

func (o *object) hold(other *object) {
	other.heldRefs++
	o.holds = append(o.holds, other)
}

func (c *call) autorelease(o *object) uintptr {
	innermost := c.pools[c.thread][len(c.pools[c.thread])-1]
	o.heldRefs++
	innermost.objects = append(innermost.objects, o)
	return o.handle
}

func (s *Sim) disown(o *object) uintptr {
	require(o.callerRefs > 0, "the caller does not own this %s", o.class)
	o.callerRefs--
	s.collect(o)
	return 0
}

func (s *Sim) letGo(objects ...*object) {
	for _, o := range objects {
		o.heldRefs--
		s.collect(o)
	}
}

func (s *Sim) collect(o *object) {
	if o.callerRefs+o.heldRefs > 0 || o.permanent {
		return
	}
	delete(s.objects, o.handle)
	if o.dealloc != nil {
		o.dealloc()
	}
	s.letGo(o.holds...)
}

// object returns an argument, which must be alive and, unless class is empty, of that class.
func (c *call) object(i int, class string) *object {
	o := c.objects[c.args[i]]
	require(o != nil, "%#x is not a live object", c.args[i])
	require(class == "" || o.class == class, "argument %d is %s, not %s", i, o.class, class)
	return o
}

func (c *call) text(i int) string {
	return strings.TrimSuffix(string(c.object(i, "NSString").value.([]byte)), "\x00")
}

func (c *call) bytes(i int, size uintptr) []byte {
	require(c.args[i] != 0, "argument %d is null", i)
	return slices.Clone(unsafe.Slice((*byte)(dl.Pointer(c.args[i])), size))
}

// output autoreleases o into an argument that points to an object.
func (c *call) output(i int, o *object) {
	require(c.args[i] != 0, "argument %d is null", i)
	*(*uintptr)(dl.Pointer(c.args[i])) = c.autorelease(o)
}

func (s *Sim) newError(code int, description string) *object {
	return s.newObject("NSError", nil, properties{"code": code, "localizedDescription": description})
}

var functions = methods{
	"objc_getClass": func(c *call) uintptr {
		if class := c.classes[dl.String(c.args[0])]; class != nil {
			return class.handle
		}
		return 0
	},
	"objc_autoreleasePoolPush": func(c *call) uintptr {
		c.lastHandle += 16
		c.pools[c.thread] = append(c.pools[c.thread], &pool{token: c.lastHandle})
		return c.lastHandle
	},
	"objc_autoreleasePoolPop": func(c *call) uintptr {
		pools := c.pools[c.thread]
		last := len(pools) - 1
		require(last >= 0 && pools[last].token == c.args[0], "it is not this thread's innermost pool")
		c.pools[c.thread] = pools[:last]
		c.letGo(pools[last].objects...)
		return 0
	},
	"dispatch_data_create": func(c *call) uintptr {
		require(c.args[2] == 0 && c.args[3] == 0, "Go's memory needs the default destructor, which copies")
		return c.newObject("dispatch_data", c.bytes(0, c.args[1]), nil).owned()
	},
	"dispatch_release": func(c *call) uintptr { return c.disown(c.object(0, "dispatch_data")) },
	"MTLCopyAllDevices": func(c *call) uintptr {
		if c.options.Headless {
			return c.newArray(nil).owned()
		}
		return c.newArray(c.devices).owned()
	},
	"MTLCreateSystemDefaultDevice": func(c *call) uintptr {
		if len(c.devices) == 0 {
			return 0
		}
		return c.devices[0].owned()
	},
}

var classes = map[string]methods{
	"+NSProcessInfo": {"processInfo": func(c *call) uintptr { return c.system.handle }},
	"+NSString": {"stringWithUTF8String:": func(c *call) uintptr {
		require(c.args[0] != 0, "the string is null")
		if text := dl.String(c.args[0]); utf8.ValidString(text) {
			return c.autorelease(c.newString(text))
		}
		return 0
	}},
	"NSString": {"UTF8String": func(c *call) uintptr { return uintptr(unsafe.Pointer(&c.self.value.([]byte)[0])) }},
	"NSArray": {"objectAtIndex:": func(c *call) uintptr {
		require(c.args[0] < uintptr(len(c.self.holds)), "the index is out of range")
		return c.self.holds[c.args[0]].handle
	}},

	"+MTLCompileOptions":       {"new": newCompileOptions},
	"MTLCompileOptions":        compileOptionsMethods,
	"MTLDevice":                deviceMethods,
	"MTLBuffer":                {"contents": contents},
	"MTLLibrary":               {"newFunctionWithName:": newFunction},
	"MTLCommandQueue":          {"commandBuffer": newCommandBuffer},
	"MTLCommandBuffer":         commandBufferMethods,
	"MTLComputeCommandEncoder": computeMethods,
	"MTLBlitCommandEncoder":    blitMethods,
}
