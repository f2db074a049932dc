package model

// A model is a long chain of calls that fail alike. These let it read as its
// PyTorch original does; every exported function turns the panic back into an error.

type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func try[T any](value T, err error) T {
	check(err)
	return value
}

func catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case failure:
		*err = cause.error
	default:
		panic(cause)
	}
}
