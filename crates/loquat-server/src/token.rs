//! The operator's token, and the cookie that a browser trades it for.

use std::fmt;
use std::str::FromStr;

use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use percent_encoding::percent_decode_str;
use subtle::ConstantTimeEq;
use url::form_urlencoded;

/// A secret that admits its bearer. `Debug` does not show it.
#[derive(Clone)]
pub struct Token(String);

pub(crate) struct Cookie {
    /// In its name, because browsers share cookies between the ports of a host.
    pub port: u16,
    pub secure: bool,
}

impl Token {
    /// A new random token.
    pub fn generate() -> Self {
        Self(uuid::Uuid::new_v4().simple().to_string())
    }

    /// The query, `token=…`, with which a browser gets in.
    pub fn query(&self) -> String {
        format!("token={}", self.escaped())
    }

    fn escaped(&self) -> String {
        form_urlencoded::byte_serialize(self.0.as_bytes()).collect()
    }

    pub(crate) fn is(&self, text: &str) -> bool {
        same(text, &self.0)
    }

    pub(crate) fn is_in_cookie(&self, headers: &HeaderMap, cookie: &Cookie) -> bool {
        let name = cookie.name();
        cookies(headers).any(|(key, token)| key == name && same(token, &self.escaped()))
    }

    /// The answer to a request that has the token in its address.
    pub(crate) fn trade(&self, request: &Parts, cookie: &Cookie) -> Option<Response> {
        offered(request).filter(|token| request.method == Method::GET && self.is(token))?;
        let (name, secure) = (cookie.name(), if cookie.secure { "; Secure" } else { "" });
        Some(trade(request, format!("{name}={}; Path=/; HttpOnly; SameSite=Strict{secure}", self.escaped())))
    }
}

impl Cookie {
    fn name(&self) -> String {
        format!("loquat-{}", self.port)
    }
}

/// The value of `?token=`.
pub(crate) fn offered(request: &Parts) -> Option<String> {
    let text = request.uri.query()?.split('&').find_map(|pair| pair.strip_prefix("token="))?;
    // Not decoded as a form: a pasted token may hold a `+`, and never holds a space.
    Some(percent_decode_str(text).decode_utf8_lossy().into())
}

/// The token in `Authorization: Bearer TOKEN`.
pub fn bearer(headers: &HeaderMap) -> Option<&str> {
    values(headers, header::AUTHORIZATION).find_map(|value| {
        let (scheme, token) = value.split_once(' ').unwrap_or((value, ""));
        scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
    })
}

pub(crate) fn cookies(headers: &HeaderMap) -> impl Iterator<Item = (&str, &str)> {
    values(headers, header::COOKIE)
        .flat_map(|value| value.split(';'))
        .filter_map(|pair| pair.trim().split_once('='))
}

/// Sets the cookie, and sends the browser to the same address without the token.
fn trade(request: &Parts, cookie: String) -> Response {
    let uri = &request.uri;
    let rest: Vec<_> =
        uri.query().unwrap_or_default().split('&').filter(|pair| !pair.starts_with("token=")).collect();
    // Relative, so that it also holds behind a proxy that adds a path.
    let mut target = format!("./{}", uri.path().rsplit('/').next().unwrap_or_default());
    if !rest.is_empty() {
        target = format!("{target}?{}", rest.join("&"));
    }
    let headers = [(header::SET_COOKIE, cookie), (header::CACHE_CONTROL, "no-store".into())];
    let private = [(header::REFERRER_POLICY, "no-referrer")];
    // After a link on another site, a redirect would still count as that site's and lack the cookie.
    if request.headers.get("sec-fetch-site").is_some_and(|site| site == "cross-site") {
        return (headers, private, [(header::REFRESH, format!("0; url={target}"))], "Opening…")
            .into_response();
    }
    (StatusCode::SEE_OTHER, headers, private, [(header::LOCATION, target)]).into_response()
}

/// Other programs' cookies share the header, and need not be ASCII.
fn values(headers: &HeaderMap, name: HeaderName) -> impl Iterator<Item = &str> {
    headers.get_all(name).into_iter().filter_map(|value| str::from_utf8(value.as_bytes()).ok())
}

fn same(a: &str, b: &str) -> bool {
    a.as_bytes().ct_eq(b.as_bytes()).into()
}

impl FromStr for Token {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        if text.is_empty() || !text.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err("a token is one or more ASCII letters, digits or signs, with no spaces");
        }
        Ok(Self(text.into()))
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Token(..)")
    }
}
