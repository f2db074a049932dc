// Offsets and sizes are in bytes. To patch_word, source is the value itself.
struct Transfer { start: u32, source: u32, size: u32 }

@group(0) @binding(0) var<storage, read_write> dst: array<u32>;
@group(0) @binding(1) var<storage, read_write> src: array<u32>;
@group(0) @binding(2) var<uniform> transfer: Transfer;

// merge writes those bytes of a word that lie in the range. No other thread has that word.
fn merge(index: u32, value: u32) {
	let before = max(transfer.start, 4u * index) - 4u * index;
	let after = 3u - min(transfer.start + transfer.size - 1u - 4u * index, 3u);
	let mask = (0xffffffffu << (8u * before)) & (0xffffffffu >> (8u * after));
	if mask == 0xffffffffu {
		dst[index] = value;
	} else {
		dst[index] = (dst[index] & ~mask) | (value & mask);
	}
}

@compute @workgroup_size(1)
fn patch_word() { merge(transfer.start / 4u, transfer.source); }

@compute @workgroup_size(256)
fn move_bytes(@builtin(global_invocation_id) id: vec3<u32>) {
	let index = transfer.start / 4u + id.y * (256u * 1024u) + id.x;
	if index > (transfer.start + transfer.size - 1u) / 4u {
		return;
	}
	// The first word's source may start before the buffer, and the last one's end after it.
	let at = 4u * index - transfer.start + transfer.source;
	let last = arrayLength(&src) - 1u;
	let shift = 8u * (at & 3u);
	let lower = src[min(at / 4u, last)];
	let upper = src[min((at + 4u) / 4u, last)];
	merge(index, (lower >> shift) | ((upper << 1u) << (31u - shift)));
}
