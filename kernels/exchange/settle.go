package exchange

import "github.com/puregpu/puregpu/kernels/simt"

// Deal has the layout of a trade in package gpu/dex.
type Deal struct {
	Price, Quantity, Cost      Word
	Maker, Taker               uint64
	Buyer, Seller, Base, Quote uint32
	TakerSide                  uint8
}

// Post adds what each deal moves to the changes of the balances, which are Sums. Its accounts and assets exist.
//
//simt:kernel group=128
func Post(t *simt.Thread, changes []uint32, deals []Deal, assets int) {
	i := t.GlobalX()
	if i >= len(deals) {
		return
	}
	deal := deals[i]
	for leg := range 4 {
		account, asset, amount := deal.Buyer, deal.Base, deal.Quantity
		if leg&1 != 0 {
			account = deal.Seller
		}
		if leg&2 != 0 {
			asset, amount = deal.Quote, deal.Cost
		}
		accumulate(changes, int(account)*assets+int(asset), amount, leg == 1 || leg == 2)
	}
}

// Apply changes each balance. worst, which starts at 0, ends as the complement of the least of twice
// the index of a balance that goes below zero, and one more than twice that of one that overflows.
//
//simt:kernel group=128
func Apply(t *simt.Thread, balances []Word, changes []Sum, worst []uint32) {
	i := t.GlobalX()
	if i >= len(balances) {
		return
	}
	after := changes[i].Plus(Sum{Low: balances[i]})
	if balances[i] = after.Low; after.Top != 0 {
		simt.AtomicMax(&worst[0], ^(2*uint32(i) + uint32(^after.Top>>63)))
	}
}
