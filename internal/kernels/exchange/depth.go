package exchange

import "github.com/puregpu/puregpu/kernels/simt"

// Resting is an order on a side of a book that is sorted by price, and starts at the position First.
type Resting struct {
	Price, Quantity Word
	First           int
}

// Depth adds each order's quantity, and a count of 1, to those of the first order at its price.
//
//simt:kernel group=128
func Depth(t *simt.Thread, quantities, counts []uint32, orders []Resting) {
	i := t.GlobalX()
	if i >= len(orders) {
		return
	}
	order := orders[i]
	low, head := order.First, i
	for low < head {
		if middle := (low + head) >> 1; orders[middle].Price == order.Price {
			head = middle
		} else {
			low = middle + 1
		}
	}
	accumulate(quantities, head, order.Quantity, false)
	simt.AtomicAdd(&counts[head], 1)
}
