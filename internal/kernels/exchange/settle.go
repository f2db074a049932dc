package exchange

import "github.com/puregpu/puregpu/kernels/simt"

// Deal has the layout of a trade in package gpu/dex.
type Deal struct {
	Price, Quantity, Cost      Word
	Maker, Taker               uint64
	Buyer, Seller, Base, Quote uint32
	TakerSide                  uint8
}

// post adds what a deal moves to the changes of the balances. Its accounts and assets exist.
func post(changes []uint32, deal Deal, assets int) {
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

// Settle posts deals to changes, which holds a Sum for each balance, or else applies those to
// the balances. worst, which starts at 0, ends as the complement of the least of twice the
// index of a balance that goes below zero, and one more than twice that of one that overflows.
//
//simt:kernel group=128
func Settle(t *simt.Thread, changes []uint32, deals []Deal, balances []Word, worst []uint32, assets int) {
	switch i := t.GlobalX(); {
	case i < len(deals):
		post(changes, deals[i], assets)
	case i < len(balances):
		after := simt.Load[Sum](changes, i*sumLimbs).Plus(Sum{Low: balances[i]})
		if balances[i] = after.Low; after.Top != 0 {
			simt.AtomicMax(&worst[0], ^(2*uint32(i) + uint32(^after.Top>>63)))
		}
	}
}
