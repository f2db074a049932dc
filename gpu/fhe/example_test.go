package fhe_test

import (
	"fmt"

	"errors"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/fhe"
	"github.com/puregpu/puregpu/gpu/fhe/tfhe"
)

// All schemes refuse with this package's errors.
func Example() {
	weak := tfhe.DefaultParameters()
	weak.LWEDimension = 16
	_, _, err := tfhe.GenerateKeys(weak, tfhe.KeyOptions{})
	fmt.Println(errors.Is(err, fhe.ErrInsecure), errors.Is(err, gpu.ErrInvalidArgument))
	// Output: true true
}
