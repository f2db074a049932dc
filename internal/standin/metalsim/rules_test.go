package metalsim

import (
	"strings"
	"testing"

	"github.com/puregpu/puregpu/internal/dl"
)

// client calls the stand-in as a careless driver would.
type client struct {
	*dl.ObjC
	sim            *Sim
	device, buffer dl.Object
	commands       dl.Object
}

func (c *client) send(receiver dl.Object, selector string, args ...uintptr) uintptr {
	return c.Send(receiver, c.Selector(selector), args...)
}

func TestEachBreachIsReported(t *testing.T) {
	for want, misuse := range map[string]func(c *client){
		"does not respond":    func(c *client) { c.send(c.device, "newBufferWithLength:", 16) },
		"on macOS 12":         func(c *client) { c.send(c.device, "setMathMode:", 0) },
		"does not own":        func(c *client) { c.send(c.commands, "release") },
		"is private":          func(c *client) { c.send(c.buffer, "contents") },
		"not committed":       func(c *client) { c.send(c.commands, "waitUntilCompleted") },
		"without endEncoding": func(c *client) { c.Pooled(func() { c.send(c.commands, "blitCommandEncoder") }) },
		"not a live object": func(c *client) {
			var name dl.Object
			c.Pooled(func() { name = c.send(c.device, "name") })
			c.send(name, "UTF8String")
		},
		"no autorelease pool": func(c *client) {
			done := make(chan uintptr)
			go func() { done <- c.send(c.device, "name") }()
			<-done
		},
		"not whole words": func(c *client) {
			blit := c.send(c.commands, "blitCommandEncoder")
			c.send(blit, "fillBuffer:range:value:", c.buffer, 0, 3, 0)
			c.send(blit, "endEncoding")
		},
		"not MTLBuffer": func(c *client) {
			compute := c.send(c.commands, "computeCommandEncoder")
			c.send(compute, "setBuffer:offset:atIndex:", c.device, 0, 0)
			c.send(compute, "endEncoding")
		},
	} {
		t.Run(want, func(t *testing.T) {
			c := &client{sim: New(t, Options{MacOS: 12})}
			var err error
			if c.ObjC, err = dl.BindObjC(c.sim.Library()); err != nil {
				t.Fatal(err)
			}
			c.Pooled(func() {
				c.device = c.sim.Library().Lookup("MTLCreateSystemDefaultDevice").Call()
				queue := c.send(c.device, "newCommandQueueWithMaxCommandBufferCount:", 1)
				c.commands, c.buffer = c.send(queue, "commandBuffer"), c.send(c.device, "newBufferWithLength:options:", 16, storagePrivate)
				misuse(c)
				if live := c.sim.Live(); live["MTLBuffer"] != 1 || live["MTLCommandQueue"] != 1 {
					t.Errorf("the live objects are %v", live)
				}
				c.send(queue, "release")
				c.send(c.buffer, "release")
			})
			if got := c.sim.TakeViolations(); len(got) != 1 || !strings.Contains(got[0], want) {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestCheckRefusesWhatMetalWould(t *testing.T) {
	for want, body := range map[string]string{
		"mismatching address": "*(threadgroup uint*)x = 1u;",
		"no address space":    "uint y = 0u; uint* p = &y;",
		"drops const":         "*(device uint*)y = 1u;",
		"no_double":           "double wide = 0;",
		"deleted":             "x[0] = clz(1ul);",
		"long long":           "long long wide = 0;",
	} {
		source := includeLine + "\nusing namespace metal;\nkernel void k(device uint* x, const device uint* y) { " + body + " }"
		if err := Check(t, []byte(source)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", body, err, want)
		}
	}
}
