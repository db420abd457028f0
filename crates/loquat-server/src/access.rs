//! Who may talk to the server.
//!
//! `Host` is checked so that a page cannot reach it by pointing its own name at this machine, and
//! `Origin` so that another site cannot call it through the visitor's browser.

use std::net::{IpAddr, SocketAddr};
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::Response;
use tower_http::cors::{AllowCredentials, AllowHeaders, AllowMethods, AllowOrigin, CorsLayer};
use url::Url;

use crate::token::{Cookie, Token};
use crate::{Owner, Problem};

/// The access rules of one server.
#[derive(Clone, Debug)]
pub struct Access {
    address: SocketAddr,
    /// A name that the server is reached by, besides `localhost` and its addresses.
    pub host_name: Option<String>,
    /// Where a proxy in front of the server is reached.
    pub public_url: Option<PublicUrl>,
    /// Other sites whose pages may use the server.
    pub origins: Vec<AllowedOrigin>,
    /// What private routes ask for. With `None` they are open.
    pub token: Option<Token>,
}

/// The http or https address of a proxy in front of the server.
#[derive(Clone, Debug)]
pub struct PublicUrl(Url);

/// An origin such as `https://example.com`, or `*` for every origin.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AllowedOrigin(String);

impl Access {
    /// Rules for a server that listens on `address`: its own pages only, and no token.
    pub fn new(address: SocketAddr) -> Self {
        Self { address, host_name: None, public_url: None, origins: Vec::new(), token: None }
    }

    /// Whether only this machine can reach the server.
    pub fn is_local(&self) -> bool {
        self.address.ip().is_loopback() && self.public_host().is_none_or(is_loopback)
    }

    /// Puts `routes` under the `Host` and `Origin` rules, with CORS for the allowed origins.
    pub fn public(&self, routes: Router) -> Router {
        let access = Arc::new(self.clone());
        let listed = Arc::clone(&access);
        // A foreign origin never gets as far as this layer.
        let cors = CorsLayer::new()
            .allow_origin(AllowOrigin::mirror_request())
            .allow_methods(AllowMethods::mirror_request())
            .allow_headers(AllowHeaders::mirror_request())
            .allow_credentials(AllowCredentials::predicate(move |origin, _| listed.lists(origin.as_bytes())))
            .allow_private_network(true)
            .max_age(Duration::from_secs(600));
        routes.layer(cors).layer(from_fn_with_state(access, check_site))
    }

    /// As [`Self::public`], and asks for the token too.
    pub fn private(&self, routes: Router) -> Router {
        self.public(routes.route_layer(from_fn_with_state(Arc::new(self.clone()), check_token)))
    }

    fn public_host(&self) -> Option<&str> {
        self.public_url.as_ref()?.0.host_str()
    }

    /// Ports are left out: a tunnel or a container changes them, and only a name can be rebound.
    fn is_own_name(&self, name: &str) -> bool {
        let own = self.address.ip();
        is_loopback(name)
            || ip_address(name).is_some_and(|ip| own.is_unspecified() || ip == own)
            || self.host_name.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(name))
    }

    fn lists(&self, origin: &[u8]) -> bool {
        self.origins.iter().any(|allowed| allowed.0.as_bytes() == origin)
    }

    /// Whether the request is from one of the server's own pages, a listed site, or no page at all.
    fn trusts(&self, headers: &HeaderMap) -> bool {
        let Some(origin) = headers.get(header::ORIGIN).map(HeaderValue::as_bytes) else { return true };
        let own = host(headers).filter(|host| self.is_own_name(host.host()));
        own.is_some_and(|host| origin.eq_ignore_ascii_case(format!("http://{host}").as_bytes()))
            || self
                .public_url
                .as_ref()
                .is_some_and(|url| url.0.origin().ascii_serialization().as_bytes() == origin)
            || self.lists(origin)
    }
}

async fn check_site(
    State(access): State<Arc<Access>>,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let headers = request.headers();
    let known = |name: &str| {
        access.is_own_name(name) || access.public_host().is_some_and(|own| own.eq_ignore_ascii_case(name))
    };
    if !host(headers).is_some_and(|host| known(host.host())) {
        let detail = "The server does not answer to this host name. Behind a proxy, set --public-url.";
        return Err(Problem::new(StatusCode::FORBIDDEN, detail));
    }
    if !access.trusts(headers) && !access.lists(b"*") {
        // The browser hides this refusal from the page, so the log is where a developer finds it.
        tracing::warn!("refused a page on {:?}; --allow-origin would admit it", headers[header::ORIGIN]);
        let detail = "The server does not answer pages from this origin. To admit it, set --allow-origin.";
        return Err(Problem::new(StatusCode::FORBIDDEN, detail));
    }
    Ok(next.run(request).await)
}

async fn check_token(State(access): State<Arc<Access>>, mut request: Request, next: Next) -> Response {
    request.extensions_mut().insert(Owner::OPERATOR);
    let Some(token) = &access.token else { return next.run(request).await };
    let secure = access.public_url.as_ref().is_some_and(|url| url.0.scheme() == "https");
    // Browsers attach the cookie unasked, so it counts for nothing from a site that only `*` admits.
    let cookie = Cookie { port: access.address.port(), secure, counts: access.trusts(request.headers()) };
    match token.intercept(&request, &cookie) {
        Some(response) => response,
        None => next.run(request).await,
    }
}

fn host(headers: &HeaderMap) -> Option<Authority> {
    Authority::try_from(headers.get(header::HOST)?.as_bytes()).ok()
}

fn ip_address(name: &str) -> Option<IpAddr> {
    name.trim_matches(['[', ']']).parse().ok()
}

fn is_loopback(name: &str) -> bool {
    name.eq_ignore_ascii_case("localhost") || ip_address(name).is_some_and(|ip| ip.is_loopback())
}

fn web_url(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or("it must be a URL that starts with http:// or https://")
}

impl PublicUrl {
    /// The address of the app, ending in `/`.
    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }
}

impl FromStr for PublicUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let url = web_url(text)?;
        let folder = format!("{}{}/", url.origin().ascii_serialization(), url.path().trim_end_matches('/'));
        web_url(&folder).map(Self)
    }
}

impl FromStr for AllowedOrigin {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text == "*" {
            return Ok(Self(text.into()));
        }
        let url = web_url(text)?;
        if url.path() != "/" || text.contains('*') {
            return Err("an origin is a scheme, a host and a port, with no path or pattern");
        }
        Ok(Self(url.origin().ascii_serialization()))
    }
}
