// The low word comes first.
alias U64 = vec2<u32>;

fn low(x: U64) -> u32 { return x.x; }
fn high(x: U64) -> u32 { return x.y; }
fn u64_of_u32(x: u32) -> U64 { return U64(x, 0u); }
fn u64_of_i32(x: i32) -> U64 { return U64(u32(x), u32(x >> 31u)); }

fn eq64(x: U64, y: U64) -> bool { return all(x == y); }
fn less64(x: U64, y: U64) -> bool { return select(x.y < y.y, x.x < y.x, x.y == y.y); }
fn signed_less64(x: U64, y: U64) -> bool { return select(i32(x.y) < i32(y.y), x.x < y.x, x.y == y.y); }

fn add64(x: U64, y: U64) -> U64 {
	let sum = x + y;
	return U64(sum.x, sum.y + u32(sum.x < x.x));
}

fn sub64(x: U64, y: U64) -> U64 { return U64(x.x - y.x, x.y - y.y - u32(x.x < y.x)); }

fn mul64(x: U64, y: U64) -> U64 {
	let a = U64(x.x & 0xffffu, x.x >> 16u);
	let b = U64(y.x & 0xffffu, y.x >> 16u);
	let first = a.y * b.x + ((a.x * b.x) >> 16u);
	let second = a.x * b.y + (first & 0xffffu);
	return U64(x.x * y.x, a.y * b.y + (first >> 16u) + (second >> 16u) + x.x * y.y + x.y * y.x);
}

// negated_if takes a sign as all ones or all zeros.
fn negated_if(x: U64, negative: u32) -> U64 { return sub64(x ^ U64(negative), U64(negative)); }
fn sign_of(x: U64) -> u32 { return u32(i32(x.y) >> 31u); }

fn div64(x: U64, y: U64) -> U64 {
	if (x.y | y.y) == 0u {
		return U64(x.x / y.x, 0u);
	}
	var quotient = U64();
	var rest = x;
	for (var bit = i32(leading_zeros64(y)) - i32(leading_zeros64(x)); bit >= 0; bit--) {
		let part = shl64(y, u32(bit));
		let fits = !less64(rest, part);
		rest = select(rest, sub64(rest, part), fits);
		quotient = add64(quotient, quotient) | U64(u32(fits), 0u);
	}
	return quotient;
}

fn rem64(x: U64, y: U64) -> U64 { return sub64(x, mul64(div64(x, y), y)); }

fn signed_div64(x: U64, y: U64) -> U64 {
	return negated_if(div64(negated_if(x, sign_of(x)), negated_if(y, sign_of(y))), sign_of(x ^ y));
}

fn shl64(x: U64, n: u32) -> U64 {
	let k = n & 31u;
	return select(U64(x.x << k, (x.y << k) | ((x.x >> 1u) >> (31u - k))), U64(0u, x.x << k), n >= 32u);
}

fn shr64(x: U64, n: u32) -> U64 {
	let k = n & 31u;
	return select(U64((x.x >> k) | ((x.y << 1u) << (31u - k)), x.y >> k), U64(x.y >> k, 0u), n >= 32u);
}

fn signed_shr64(x: U64, n: u32) -> U64 { return shr64(x ^ U64(sign_of(x)), n) ^ U64(sign_of(x)); }

// The top 32 bits round as the whole would, once their lowest notes any that are dropped.
fn f32_of_u64(x: U64) -> f32 {
	let spare = countLeadingZeros(x.y);
	let top = shl64(x, spare);
	return f32(top.y | u32(top.x != 0u)) * bitcast<f32>((159u - spare) << 23u);
}

fn f32_of_i64(x: U64) -> f32 {
	return bitcast<f32>(bitcast<u32>(f32_of_u64(negated_if(x, sign_of(x)))) | (x.y & 0x80000000u));
}

fn u64_of_f32(x: f32) -> U64 {
	let upper = trunc(x * 0x1p-32f);
	return U64(u32(x - upper * 0x1p32f), u32(upper));
}

fn i64_of_f32(x: f32) -> U64 { return negated_if(u64_of_f32(abs(x)), u32(bitcast<i32>(x) >> 31u)); }
