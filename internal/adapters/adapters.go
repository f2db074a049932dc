// Package adapters is how the backends list, order and choose their devices before one is opened.
package adapters

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/puregpu/puregpu/driver"
)

// Adapter is a device before it is opened.
type Adapter interface {
	// Facts describes it, and says why it cannot be opened, or gives nil for that.
	Facts() (info *driver.Info, unusable error)
}

// Sort puts discrete GPUs first and software last, and numbers the list. Among GPUs, and among software, those that cannot be opened go last.
func Sort[A Adapter](list []A) {
	rank := func(a A) int {
		info, unusable := a.Facts()
		usable, gpu := unusable == nil, !info.IsSoftware
		return slices.Index([]bool{gpu && usable && info.IsDiscrete, gpu && usable, gpu, usable, true}, true)
	}
	slices.SortStableFunc(list, func(a, b A) int { return cmp.Compare(rank(a), rank(b)) })
	for index, a := range list {
		info, _ := a.Facts()
		info.Index = index
	}
}

// Infos describes a list, and passes on the error of its making.
func Infos[A Adapter](list []A, err error) ([]driver.Info, error) {
	var infos []driver.Info
	for _, a := range list {
		info, _ := a.Facts()
		infos = append(infos, *info)
	}
	return infos, err
}

// Pick returns the adapter at an index, if it can be opened.
func Pick[A Adapter](list []A, index int) (picked A, _ error) {
	if index < 0 || index >= len(list) {
		return picked, fmt.Errorf("%w: there is no device %d among %d", driver.ErrBackendNotAvail, index, len(list))
	}
	if info, unusable := list[index].Facts(); unusable != nil {
		return picked, fmt.Errorf("%w: %s: %w", driver.ErrBackendNotAvail, info.Name, unusable)
	}
	return list[index], nil
}
