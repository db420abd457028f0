//! Anonymous visitors, each known by a random id that the server has signed.

use axum::http::{HeaderMap, HeaderValue};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use ring::hmac;

use crate::Owner;
use crate::token::cookies;

const PREFIX: &str = "guest.";
const MIN_SECRET_BYTES: usize = 32;
/// The longest that browsers keep a cookie.
const COOKIE_SECONDS: u32 = 400 * 24 * 60 * 60;

/// Signs and recognises guests. Servers with the same secret know the same guests.
#[derive(Clone, Debug)]
pub struct Guests {
    key: hmac::Key,
    /// It differs by secret, so that two servers on one host do not replace each other's guests.
    cookie_name: String,
}

/// A guest's proof of identity: `guest.ID.SIGNATURE`.
#[derive(Clone)]
pub(crate) struct Pass(pub String);

impl Pass {
    pub(crate) fn owner(&self) -> Owner {
        Owner(format!("guest:{}", self.0.split('.').nth(1).unwrap_or_default()))
    }
}

impl Guests {
    /// Fails if `secret` is short enough to guess.
    pub fn new(secret: &[u8]) -> Result<Self, &'static str> {
        if secret.len() < MIN_SECRET_BYTES {
            return Err("a secret has 32 bytes or more");
        }
        let key = hmac::Key::new(hmac::HMAC_SHA256, secret);
        let cookie_name = format!("loquat-guest-{}", &BASE64.encode(hmac::sign(&key, b"cookie"))[..6]);
        Ok(Self { key, cookie_name })
    }

    pub(crate) fn issue(&self) -> Pass {
        let signed = format!("{PREFIX}{}", uuid::Uuid::new_v4().simple());
        Pass(format!("{signed}.{}", BASE64.encode(hmac::sign(&self.key, signed.as_bytes()))))
    }

    pub(crate) fn verify(&self, text: &str) -> Option<Pass> {
        let (signed, signature) = text.rsplit_once('.').filter(|(signed, _)| signed.starts_with(PREFIX))?;
        hmac::verify(&self.key, signed.as_bytes(), &BASE64.decode(signature).ok()?).ok()?;
        Some(Pass(text.into()))
    }

    pub(crate) fn in_cookie(&self, headers: &HeaderMap) -> Option<Pass> {
        cookies(headers)
            .filter(|(name, _)| name.starts_with(&self.cookie_name))
            .find_map(|(_, pass)| self.verify(pass))
    }

    /// The `Set-Cookie` that the browser which sent `request` will keep.
    pub(crate) fn cookie(&self, pass: &Pass, request: &HeaderMap, secure: bool) -> HeaderValue {
        let is = |name: &str, value: &str| request.get(name).is_some_and(|sent| sent == value);
        let (suffix, reach) = if is("sec-fetch-site", "cross-site") && !is("sec-fetch-dest", "document") {
            // A browser that blocks third-party cookies keeps this one, apart for each embedding site.
            ("-embed", "SameSite=None; Secure; Partitioned")
        } else {
            // With Strict, a guest who came by a link would be given a new identity over the old.
            ("", if secure { "SameSite=Lax; Secure" } else { "SameSite=Lax" })
        };
        let (name, pass) = (&self.cookie_name, &pass.0);
        let cookie = format!("{name}{suffix}={pass}; Path=/; Max-Age={COOKIE_SECONDS}; HttpOnly; {reach}");
        cookie.try_into().expect("a pass is ASCII")
    }
}
