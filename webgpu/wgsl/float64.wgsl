fn opaque_f64(x: f64) -> f64 { return bitcast<f64>(bitcast<u64>(x) | u64(zeros.x)); }
fn veiled_f64(x: f64) -> f64 { return bitcast<f64>(bitcast<u64>(x) | u64(zeros.y)); }

// On lavapipe, round takes 1.5 to 1. A sum with 2**52 has no fraction, and rounds to even.
fn round_f64(x: f64) -> f64 {
	let whole = 4503599627370496.0lf;
	return select(x, opaque_f64(abs(x) + whole) - whole, abs(x) < whole);
}

fn with_sign_f64(x: f64, y: f64) -> f64 { return bitcast<f64>(bitcast<u64>(x) | (bitcast<u64>(y) & 0x8000000000000000lu)); }

fn f64_of_u64(x: U64) -> f64 { return f64(x); }
fn f64_of_i64(x: U64) -> f64 { return f64(i64(x)); }
fn u64_of_f64(x: f64) -> U64 { return u64(x); }
fn i64_of_f64(x: f64) -> U64 { return u64(i64(x)); }
