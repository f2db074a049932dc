package driver_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/puregpu/puregpu/cpu"
	"github.com/puregpu/puregpu/driver"
)

// These are the calls that a backend gets when a session clears some memory and reads it.
func Example() {
	d := must(cpu.New().Open(0))
	memory, staging := must(d.Alloc(4)), must(d.AllocHost(4))
	stream, done := must(d.NewStream()), must(d.NewEvent(false))

	all := driver.Range{Memory: memory, Size: 4}
	check(stream.Zero(all))
	check(stream.Download(staging, 0, all))
	check(stream.Record(done))
	check(done.Wait())
	fmt.Printf("%d\n", staging.Bytes())

	check(errors.Join(done.Close(), stream.Close(), staging.Free(), memory.Free(), d.Close()))
	// Output: [0 0 0 0]
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
