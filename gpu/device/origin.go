package device

import "slices"

// origin is work that a block's contents come from.
type origin struct {
	*outcome
	// lasting work made the contents, so that they never recover from its
	// failure. Other work only updated them.
	lasting bool
}

func (o origin) spoils() bool { return o.err != nil && (o.lasting || !o.reported) }

// matters reports whether the work has spoiled the contents, or still could.
func (o origin) matters() bool { return !o.done || o.spoils() }

func (b *block) lastWrite() origin { return origin{&b.writer.outcome, !b.mutable} }

// failure reports why b's contents are not to be trusted, or nil.
func (b *block) failure() error {
	var failed origin
	if i := slices.IndexFunc(b.origins, origin.spoils); i >= 0 {
		failed = b.origins[i]
	} else if b.writer != nil && b.lastWrite().spoils() {
		failed = b.lastWrite()
	} else {
		return nil
	}
	failed.reported = true
	return failed.err
}

// track records that batch now touches the blocks of uses. The written ones come
// from all that the work reads, from its own checks, and from its refusal, if any.
func (q Queue) track(uses []use, now *batch, checks []*check, refusal error) {
	d := now.stream.device
	sources := make([]*outcome, 0, 8)
	if refusal != nil {
		sources = append(sources, &outcome{done: true, err: q.Fail(refusal), reported: true})
	}
	for _, c := range checks {
		sources = append(sources, &c.outcome)
	}
	d.mark++
	for _, u := range uses {
		if u.size > 0 && !u.replaces {
			sources = u.handle.block.appendSources(sources, now.stream)
		}
	}
	for _, u := range uses {
		switch {
		case u.size == 0:
		case u.writes:
			u.handle.block.rewrite(now, sources, q.inPlace, u.replaces)
		default:
			u.handle.block.addReader(now)
		}
	}
}

// firstSight reports whether o has not been seen since the device's mark last changed.
func (d *Device) firstSight(o *outcome) bool {
	first := o.mark != d.mark
	o.mark = d.mark
	return first
}

// appendSources adds the unsettled work that a use of b on s depends on. Work
// that has failed since the use was admitted still counts.
func (b *block) appendSources(sources []*outcome, s *Stream) []*outcome {
	add := func(o origin) {
		if o.matters() && s.device.firstSight(o.outcome) {
			sources = append(sources, o.outcome)
		}
	}
	for _, o := range b.origins {
		add(o)
	}
	// On one stream a failed batch fails those behind it, so only another stream's needs noting.
	if b.writer != nil && (b.writer.stream != s || b.writer.err != nil) {
		add(b.lastWrite())
	}
	return sources
}

// rewrite makes now the writer of b, with contents that come from sources.
func (b *block) rewrite(now *batch, sources []*outcome, inPlace, replaces bool) {
	d := now.stream.device
	// An update cannot mend contents that were never valid.
	if inPlace && !b.mutable && b.writer != nil {
		b.origins = append(b.origins, b.lastWrite())
	}
	d.mark++
	b.origins = slices.DeleteFunc(b.origins, func(o origin) bool {
		return replaces || !o.lasting || !o.matters() || !d.firstSight(o.outcome)
	})
	clear(b.readers)
	b.writer, b.readers, b.mutable = now, b.readers[:0], (b.mutable || inPlace) && !replaces
	for _, o := range sources {
		if d.firstSight(o) {
			b.origins = append(b.origins, origin{o, !b.mutable})
		}
	}
}
