package conformance

import (
	"testing"

	"github.com/cloudflare/circl/sign/slhdsa"
)

// One set for each way to hash. The vectors have the others.
func (suite) SLHDSAAgreesWithCIRCL(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		for _, id := range []slhdsa.ID{slhdsa.SHA2_128f, slhdsa.SHAKE_128f, slhdsa.SHA2_192f} {
			r.runOptimized(id.String(), func(r *rig) {
				r.agreesWithCIRCL(r.signer(id.String()), id.Scheme(), func(key, message, context []byte) []byte {
					private := &slhdsa.PrivateKey{ID: id}
					r.ok(private.UnmarshalBinary(key))
					return valueOf(slhdsa.SignDeterministic(private, slhdsa.NewMessage(message), context))
				}, 35, 0)
			})
		}
	})
}
