package exchange

// Status is why an item has no result.
type Status uint32

// The statuses. Package gpu/dex has an error for each of those between OK and Unfinished.
const (
	OK Status = iota
	ZeroAmount
	EmptyPool
	InsufficientLiquidity
	Overflow
	InvalidFee
	TickOutOfRange
	PriceOutOfRange
	EmptyRange
	InvalidLimit
	UnknownIndex
	InvalidRoute
	InvalidPool
	OutOfOrder
	NoPrice
	InvalidOrder
	// Unfinished marks a swap that a later launch takes further.
	Unfinished
)

// Single is a result of one number or one tick.
type Single struct {
	Value  Word
	Tick   int32
	Status Status
}

func single(value Word, status Status) Single {
	if status != OK {
		value = Word{}
	}
	return Single{Value: value, Status: status}
}

func overflowUnless(fits bool) Status {
	if fits {
		return OK
	}
	return Overflow
}
