//! Signature checks for `jsonwebtoken`, on the `ring` that TLS already uses.

use jsonwebtoken::crypto::{CryptoProvider, JwtVerifier, KeyUtils};
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::signature::{Error, Verifier};
use jsonwebtoken::{Algorithm, DecodingKey, DecodingKeyKind};
use ring::hmac;
use ring::signature::{self, RsaPublicKeyComponents, UnparsedPublicKey};

static RING: CryptoProvider = CryptoProvider {
    signer_factory: |_, _| Err(ErrorKind::UnsupportedAlgorithm.into()),
    verifier_factory: |algorithm, key| {
        // Or a public key could be passed off as a shared secret.
        if algorithm.family() != key.family() {
            return Err(ErrorKind::InvalidAlgorithm.into());
        }
        Ok(Box::new(Check(*algorithm, key.clone())))
    },
    key_utils: KeyUtils::new_unimplemented(),
};

pub fn install() {
    // This fails only if it is installed already.
    let _ = RING.install_default();
}

struct Check(Algorithm, DecodingKey);

impl JwtVerifier for Check {
    fn algorithm(&self) -> Algorithm {
        self.0
    }
}

impl Verifier<Vec<u8>> for Check {
    fn verify(&self, message: &[u8], signed: &Vec<u8>) -> Result<(), Error> {
        let verified = match self.1.kind() {
            DecodingKeyKind::SecretOrDer(key) => {
                let shared = |hash| hmac::verify(&hmac::Key::new(hash, key), message, signed);
                let public = |curve| UnparsedPublicKey::new(curve, key).verify(message, signed);
                match self.0 {
                    Algorithm::HS256 => shared(hmac::HMAC_SHA256),
                    Algorithm::HS384 => shared(hmac::HMAC_SHA384),
                    Algorithm::HS512 => shared(hmac::HMAC_SHA512),
                    Algorithm::ES256 => public(&signature::ECDSA_P256_SHA256_FIXED),
                    Algorithm::ES384 => public(&signature::ECDSA_P384_SHA384_FIXED),
                    Algorithm::EdDSA => public(&signature::ED25519),
                    _ => return Err(Error::new()),
                }
            }
            DecodingKeyKind::RsaModulusExponent { n, e } => {
                let padding = match self.0 {
                    Algorithm::RS256 => &signature::RSA_PKCS1_2048_8192_SHA256,
                    Algorithm::RS384 => &signature::RSA_PKCS1_2048_8192_SHA384,
                    Algorithm::RS512 => &signature::RSA_PKCS1_2048_8192_SHA512,
                    Algorithm::PS256 => &signature::RSA_PSS_2048_8192_SHA256,
                    Algorithm::PS384 => &signature::RSA_PSS_2048_8192_SHA384,
                    Algorithm::PS512 => &signature::RSA_PSS_2048_8192_SHA512,
                    _ => return Err(Error::new()),
                };
                // Some issuers write the modulus with a sign byte.
                let n = n.strip_prefix(&[0]).unwrap_or(n);
                RsaPublicKeyComponents { n, e }.verify(padding, message, signed)
            }
        };
        verified.map_err(|_| Error::new())
    }
}
