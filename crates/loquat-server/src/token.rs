//! The operator's token, and the cookie that a browser trades it for.

use std::fmt;
use std::str::FromStr;

use axum::extract::Request;
use axum::http::{HeaderMap, HeaderName, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;
use url::form_urlencoded;

use crate::Problem;

/// A secret that admits its bearer. `Debug` does not show it.
#[derive(Clone)]
pub struct Token(String);

pub(crate) struct Cookie {
    /// In its name, because browsers share cookies between the ports of a host.
    pub port: u16,
    pub secure: bool,
    pub counts: bool,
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

    /// The answer to a request that is not to go through: a refusal, or the trade for a cookie.
    pub(crate) fn intercept(&self, request: &Request, cookie: &Cookie) -> Option<Response> {
        let headers = request.headers();
        let name = format!("loquat-{}", cookie.port);
        let query = request.uri().query().unwrap_or_default();
        let offered = query.split('&').find_map(|pair| pair.strip_prefix("token="));
        // A pasted token may hold a `+`, and never holds a space.
        let offered = offered.map(|text| text.replace('+', "%2B").replace('=', "%3D"));
        let offered = offered.iter().flat_map(|text| form_urlencoded::parse(text.as_bytes())).next();
        if request.method() == Method::GET && offered.is_some_and(|(token, _)| same(&token, &self.0)) {
            let secure = if cookie.secure { "; Secure" } else { "" };
            let cookie = format!("{name}={}; Path=/; HttpOnly; SameSite=Strict{secure}", self.escaped());
            return Some(trade(request, cookie));
        }

        let bearer = values(headers, header::AUTHORIZATION)
            .filter_map(|value| value.split_once(' '))
            .any(|(scheme, token)| scheme.eq_ignore_ascii_case("bearer") && same(token.trim(), &self.0));
        let in_cookie = values(headers, header::COOKIE)
            .flat_map(|value| value.split(';'))
            .filter_map(|pair| pair.trim().split_once('='))
            .any(|(key, token)| key == name && same(token, &self.escaped()));
        (!(bearer || in_cookie && cookie.counts)).then(|| refusal(headers))
    }
}

/// Sets the cookie, and sends the browser to the same address without the token.
fn trade(request: &Request, cookie: String) -> Response {
    let uri = request.uri();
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
    if request.headers().get("sec-fetch-site").is_some_and(|site| site == "cross-site") {
        return (headers, private, [(header::REFRESH, format!("0; url={target}"))], "Opening…")
            .into_response();
    }
    (StatusCode::SEE_OTHER, headers, private, [(header::LOCATION, target)]).into_response()
}

fn refusal(headers: &HeaderMap) -> Response {
    let detail = "This server needs its token. Open its address with ?token=TOKEN, as printed when it started, \
                  or send the header Authorization: Bearer TOKEN.";
    let (status, challenge) = (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")]);
    if headers.get("sec-fetch-mode").is_some_and(|mode| mode == "navigate") {
        return (status, challenge, detail).into_response();
    }
    (challenge, Problem::new(status, detail)).into_response()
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
