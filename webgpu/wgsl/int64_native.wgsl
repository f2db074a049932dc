alias U64 = u64;

fn low(x: U64) -> u32 { return u32(x); }
fn high(x: U64) -> u32 { return u32(x >> 32u); }
fn u64_of_u32(x: u32) -> U64 { return u64(x); }
fn u64_of_i32(x: i32) -> U64 { return u64(i64(x)); }

fn eq64(x: U64, y: U64) -> bool { return x == y; }
fn less64(x: U64, y: U64) -> bool { return x < y; }
fn signed_less64(x: U64, y: U64) -> bool { return i64(x) < i64(y); }

fn add64(x: U64, y: U64) -> U64 { return x + y; }
fn sub64(x: U64, y: U64) -> U64 { return x - y; }
fn mul64(x: U64, y: U64) -> U64 { return x * y; }
fn div64(x: U64, y: U64) -> U64 { return x / y; }
fn rem64(x: U64, y: U64) -> U64 { return x % y; }
fn signed_div64(x: U64, y: U64) -> U64 { return u64(i64(x) / i64(y)); }

fn shl64(x: U64, n: u32) -> U64 { return x << n; }
fn shr64(x: U64, n: u32) -> U64 { return x >> n; }
fn signed_shr64(x: U64, n: u32) -> U64 { return u64(i64(x) >> n); }

fn f32_of_u64(x: U64) -> f32 { return f32(x); }
fn f32_of_i64(x: U64) -> f32 { return f32(i64(x)); }
fn u64_of_f32(x: f32) -> U64 { return u64(x); }
fn i64_of_f32(x: f32) -> U64 { return u64(i64(x)); }
