package batch

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/host"
	"github.com/puregpu/puregpu/internal/kernels/hash"
)

func TestPackedJobsHoldEachMessageOnce(t *testing.T) {
	q, data := openGPU(t, false), make([]byte, 2*MaxDeviceMessage)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	for name, c := range map[string]struct {
		count, resultSize, mostJobs int
		length                      func(i int) int
	}{
		"one":                   {1, 32, 1, func(int) int { return 5 }},
		"empty":                 {JobSize/MessageEntrySize + 3, 0, 2, func(int) int { return 0 }},
		"even":                  {100_000, 32, 2, func(int) int { return 64 }},
		"large results":         {100, JobSize / 40, 3, func(i int) int { return i }},
		"longest":               {33, 32, 3, func(int) int { return MaxDeviceMessage }},
		"longer than they seem": {6100, 32, 6, func(i int) int { return min(i%100, 1) * 2000 }},
		"some too long":         {5000, 32, 2, func(i int) int { return i%97 + i%1000/999*(MaxDeviceMessage+1) }},
	} {
		var list [][]byte
		var tooLong []int
		for i := range c.count {
			if list = append(list, data[i%1000:][:c.length(i)]); c.length(i) > MaxDeviceMessage {
				tooLong = append(tooLong, i)
			}
		}
		var p Packer
		jobs := 0
		for first := 0; first < c.count; jobs++ {
			job := p.Plan(q, host.Messages{Count: c.count, List: list}, first, c.resultSize)
			if job.Count == 0 || max(job.Size, job.Count*c.resultSize) > JobSize {
				t.Fatalf("%s: a job has %d messages in %d bytes", name, job.Count, job.Size)
			}
			image := make([]byte, job.Size)
			job.Launch = func(_, in device.Span) error { return q.Read(image, in) }
			if err := job.Run(q, device.Span{}); err != nil {
				t.Fatal(err)
			}
			for _, entry := range device.Elements[hash.Message](image)[:job.Count] {
				want := list[first]
				if len(want) > MaxDeviceMessage {
					want = nil
				}
				if entry.Start%messageAlignment != 0 || !bytes.Equal(image[entry.Start:][:entry.Length], want) {
					t.Fatalf("%s: message %d is packed wrongly, as %v", name, first, entry)
				}
				first++
			}
		}
		if jobs > c.mostJobs || !slices.Equal(p.TooLong, tooLong) {
			t.Errorf("%s: %d jobs left out %v", name, jobs, p.TooLong)
		}
	}
}
