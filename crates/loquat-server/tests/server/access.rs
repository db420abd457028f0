use loquat_server::{AllowedOrigin, PublicUrl, Token};

use super::*;

const SECRET: &str = "a+b/c;d==";

fn with_token(access: &mut Access) {
    access.token = Some(SECRET.parse().unwrap());
}

async fn cookie(server: &Server) -> String {
    let query = SECRET.parse::<Token>().unwrap().query();
    let response = server.request(Method::GET, &format!("/agent?{query}")).send().await.unwrap();
    response.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap().into()
}

#[tokio::test]
async fn only_its_own_names_are_answered() {
    let server = Server::start(echo, |access| access.host_name = Some("box".into()));
    for host in ["localhost", "LOCALHOST:9", "127.0.0.1:9", "[::1]:9", "box:9"] {
        assert_eq!(server.run(&[("host", host)]).await.status(), 200, "{host}");
    }
    for host in ["other.test", "localhost.other.test", "127.0.0.1.other.test", "192.0.2.1", ""] {
        assert!(refusal(server.run(&[("host", host)]).await, 403).await.contains("--public-url"), "{host}");
    }
}

#[tokio::test]
async fn only_its_own_pages_are_answered() {
    let server = Server::start(echo, |_| {});
    assert_eq!(server.run(&[("origin", &format!("http://127.0.0.1:{}", server.port))]).await.status(), 200);
    for origin in ["https://other.test", "http://127.0.0.1:9", "http://127.0.0.1", "null"] {
        let response = server.run(&[("origin", origin)]).await;
        assert!(!response.headers().contains_key("access-control-allow-origin"));
        assert!(refusal(response, 403).await.contains("--allow-origin"), "{origin}");
    }
}

#[tokio::test]
async fn a_proxy_may_keep_or_replace_the_host() {
    let server = Server::start(echo, |access| {
        assert!(access.is_local());
        access.public_url = Some("https://Chat.test/ai".parse().unwrap());
        assert!(!access.is_local());
        with_token(access);
    });
    let bearer = ("authorization", &*format!("Bearer {SECRET}"));
    assert_eq!(
        server.run(&[bearer, ("host", "chat.test"), ("origin", "https://chat.test")]).await.status(),
        200
    );
    assert_eq!(server.run(&[bearer, ("origin", "https://chat.test")]).await.status(), 200);
    assert_eq!(
        server.run(&[bearer, ("host", "chat.test"), ("origin", "http://chat.test")]).await.status(),
        403
    );
    let traded = server.request(Method::GET, &format!("/agent?token={SECRET}")).send().await.unwrap();
    assert!(traded.headers()["set-cookie"].to_str().unwrap().ends_with("; Secure"));
}

#[tokio::test]
async fn an_allowed_origin_passes_its_preflight_and_can_read_refusals() {
    let server = Server::start(echo, |access| {
        access.origins.push("HTTPS://Shop.test:443/".parse().unwrap());
        with_token(access);
    });
    let preflight = server
        .request(Method::OPTIONS, "/agent")
        .header("origin", "https://shop.test")
        .header("access-control-request-method", "POST")
        .header("access-control-request-headers", "authorization,content-type");
    let preflight = preflight.send().await.unwrap();
    assert_eq!(preflight.status(), 200);
    assert_eq!(preflight.headers()["access-control-allow-origin"], "https://shop.test");
    assert_eq!(preflight.headers()["access-control-allow-headers"], "authorization,content-type");

    let refused = server.run(&[("origin", "https://shop.test")]).await;
    assert_eq!(refused.headers()["access-control-allow-origin"], "https://shop.test");
    refusal(refused, 401).await;
    refusal(server.run(&[("origin", "https://other.test")]).await, 403).await;
}

#[tokio::test]
async fn the_token_is_needed_for_runs_but_not_for_health() {
    let server = Server::start(echo, with_token);
    assert_eq!(server.request(Method::GET, "/healthz").send().await.unwrap().status(), 200);
    assert_eq!(server.run(&[("authorization", &format!("bearer {SECRET}"))]).await.status(), 200);
    for wrong in ["Bearer", "Bearer a+b", &format!("Bearer {SECRET}x"), &format!("Basic {SECRET}")] {
        let response = server.run(&[("authorization", wrong)]).await;
        assert_eq!(response.headers()["www-authenticate"], "Bearer");
        assert!(refusal(response, 401).await.contains("token"), "{wrong}");
    }
    refusal(server.request(Method::GET, "/agent?token=wrong").send().await.unwrap(), 401).await;
}

#[tokio::test]
async fn the_token_is_traded_for_a_cookie_of_this_port() {
    let server = Server::start(echo, with_token);
    let traded = server.request(Method::GET, &format!("/agent?a=1&token={SECRET}&b=2")).send().await.unwrap();
    assert_eq!(traded.status(), 303);
    assert_eq!(traded.headers()["location"], "./agent?a=1&b=2");
    let cookie = cookie(&server).await;
    assert_eq!(traded.headers()["set-cookie"], format!("{cookie}; Path=/; HttpOnly; SameSite=Strict"));
    assert!(cookie.starts_with(&format!("loquat-{}=", server.port)));

    assert_eq!(server.run(&[("cookie", &format!("name=枇杷; {cookie}"))]).await.status(), 200);
    assert_eq!(Server::start(echo, with_token).run(&[("cookie", &cookie)]).await.status(), 401);
}

#[tokio::test]
async fn a_wildcard_does_not_lend_the_cookie_to_every_site() {
    let server = Server::start(echo, |access| {
        access.origins = vec!["*".parse().unwrap(), "https://shop.test".parse().unwrap()];
        with_token(access);
    });
    let cookie = ("cookie", &*cookie(&server).await);
    assert_eq!(server.run(&[cookie, ("origin", "https://shop.test")]).await.status(), 200);
    assert_eq!(server.run(&[cookie, ("origin", "https://other.test")]).await.status(), 401);
    let bearer =
        server.run(&[("authorization", &format!("Bearer {SECRET}")), ("origin", "https://other.test")]).await;
    assert_eq!(bearer.status(), 200);
    assert!(!bearer.headers().contains_key("access-control-allow-credentials"));
}

#[test]
fn settings_that_cannot_work_are_refused() {
    for origin in ["localhost:5173", "https://shop.test/page", "https://*.shop.test", "null"] {
        assert!(origin.parse::<AllowedOrigin>().is_err(), "{origin}");
    }
    assert!("chat.test".parse::<PublicUrl>().is_err());
    assert!(["", "two words", "枇杷"].iter().all(|token| token.parse::<Token>().is_err()));
    assert_ne!(Token::generate().query(), Token::generate().query());
}
