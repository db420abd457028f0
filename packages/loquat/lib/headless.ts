// Loads the module behind the decoders, the encoders and the attachment contract, on first use.

/** @internal */
export async function headless() {
  const module = await import('../generated/loquat_headless.js');
  await module.default();
  return module;
}

/**
 * Rust gives its reason as a string.
 * @internal
 */
export function checked<Result>(call: () => Result): Result {
  try {
    return call();
  } catch (error) {
    throw typeof error === 'string' ? new TypeError(error) : error;
  }
}
