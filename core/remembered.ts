/** Remembers what `compute` gives for an object, for as long as that object lives. */
export function remembered<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new WeakMap<Key, Value>();
  return (key: Key): Value => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key) as Value;
  };
}
