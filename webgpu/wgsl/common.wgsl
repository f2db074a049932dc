var<private> local_index: u32;
var<private> group_id: vec3<u32>;
var<private> lane: u32;
var<private> subgroup: u32;
var<private> subgroup_width: u32;

// These come from the launch, so no compiler can see through the identities below.
var<private> zeros: vec2<u32>;

fn opaque_bool(x: bool) -> bool { return x; }
fn opaque_u32(x: u32) -> u32 { return x | zeros.x; }
fn opaque_i32(x: i32) -> i32 { return x | i32(zeros.x); }
fn opaque_u64(x: U64) -> U64 { return x | u64_of_u32(zeros.x); }
fn opaque_f32(x: f32) -> f32 { return bitcast<f32>(bitcast<u32>(x) | zeros.x); }
fn veiled_f32(x: f32) -> f32 { return bitcast<f32>(bitcast<u32>(x) | zeros.y); }

fn round_f32(x: f32) -> f32 { return round(x); }
fn with_sign_f32(x: f32, y: f32) -> f32 { return bitcast<f32>(bitcast<u32>(x) | (bitcast<u32>(y) & 0x80000000u)); }

fn leading_zeros64(x: U64) -> u32 {
	return select(countLeadingZeros(high(x)), 32u + countLeadingZeros(low(x)), high(x) == 0u);
}
