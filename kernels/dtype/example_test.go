package dtype_test

import (
	"fmt"
	"math"

	"github.com/puregpu/puregpu/kernels/dtype"
)

// A cast from a float saturates.
func ExampleConvert() {
	bits := dtype.Convert(dtype.Int8, dtype.Float32, uint64(math.Float32bits(300.5)))
	fmt.Println(dtype.Int8.DecodeInt64(bits))
	// Output: 127
}
