// Element access on raw pointers: the host lays out all memory, so the kernels never allocate.

export function int(array: usize, index: i32): i32 {
  return load<i32>(array + ((<usize>index) << 2));
}

export function setInt(array: usize, index: i32, value: i32): void {
  store<i32>(array + ((<usize>index) << 2), value);
}

export function float(array: usize, index: i32): f32 {
  return load<f32>(array + ((<usize>index) << 2));
}

export function setFloat(array: usize, index: i32, value: f32): void {
  store<f32>(array + ((<usize>index) << 2), value);
}

export function double(array: usize, index: i32): f64 {
  return load<f64>(array + ((<usize>index) << 3));
}

export function setDouble(array: usize, index: i32, value: f64): void {
  store<f64>(array + ((<usize>index) << 3), value);
}

export function quad(array: usize, index: i32): v128 {
  return v128.load(array + ((<usize>index) << 4));
}

export function setQuad(array: usize, index: i32, value: v128): void {
  v128.store(array + ((<usize>index) << 4), value);
}
