//! Uploads by themselves: storing, serving, limits and old archives.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::Path;

use reqwest::Method;
use serde_json::{Value, json};

use super::*;

/// The SHA-256 of `abc`, from FIPS 180.
pub const ABC: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
pub const OPERATOR: &str = "operator";

/// Requests with one bearer's token.
pub struct Caller<'a>(pub &'a Server, pub String);

impl<'a> Caller<'a> {
    pub fn operator(server: &'a Server) -> Self {
        Self(server, OPERATOR.into())
    }

    pub async fn guest(server: &'a Server) -> Self {
        let answer = json(server.client.post(server.url.join("/guest").unwrap())).await;
        Self(server, answer["token"].as_str().unwrap().into())
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.0.client.request(method, self.0.url.join(path).unwrap()).bearer_auth(&self.1)
    }

    pub fn get(&self, path: &str) -> RequestBuilder {
        self.request(Method::GET, path)
    }

    pub fn post(&self, path: &str, body: impl ToString) -> RequestBuilder {
        self.request(Method::POST, path).body(body.to_string())
    }

    /// The answer to an upload.
    pub async fn upload(&self, thread: &str, name: &str, mime: &str, content: &str) -> Value {
        let path = format!("/threads/{thread}/attachments?name={name}");
        json(self.post(&path, content).header("content-type", mime)).await
    }

    pub fn download(&self, thread: &str, upload: &Value) -> RequestBuilder {
        self.get(&format!("/threads/{thread}/attachments/{}", upload["assetId"].as_str().unwrap()))
    }

    async fn migrate(&self, entries: Value) -> Vec<Value> {
        json(self.post("/threads/new/attachments/migrate", entries)).await.as_array().unwrap().clone()
    }
}

pub async fn json(request: RequestBuilder) -> Value {
    serde_json::from_str(&text(request).await).unwrap()
}

/// `loquat serve` for the operator and guests.
pub fn for_many(flags: &[&str]) -> Command {
    let mut command = loquat(&["serve", "--guests"]);
    command.args(flags).env("LOQUAT_TOKEN", OPERATOR);
    command
}

pub fn rooted(root: &Path, flags: &[&str]) -> Server {
    Server::start(for_many(flags).arg("--attachment-root").arg(root))
}

fn write(path: &Path, content: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

#[tokio::test]
async fn an_upload_is_stored_once_by_its_content_and_outlives_the_server() {
    let root = tempfile::tempdir().unwrap();
    let server = rooted(root.path(), &[]);
    let me = Caller::operator(&server);
    let upload = me.upload("..%2Fa.b", "%E6%9E%87%22%0D%0A.pdf", "Application/PDF; x=1", "abc").await;
    let path = format!(".loquat/conversations/%2E%2E%2Fa%2Eb/attachments/{ABC}.bin");
    let expected = json!({
        "assetId": format!("{ABC}.bin"), "kind": "stored", "schemaVersion": 1, "relativePath": path,
        "contentHash": format!("sha256:{ABC}"), "mime": "application/pdf", "sizeBytes": 3, "alt": "枇\".pdf",
    });
    assert_eq!(upload, expected);
    assert_eq!(me.upload("..%2Fa.b", "%E6%9E%87%22.pdf", "application/pdf", "abc").await, expected);
    assert_eq!(fs::read_dir(root.path().join(&path).parent().unwrap()).unwrap().count(), 1);

    drop(server);
    let server = rooted(root.path(), &[]);
    let download = || Caller::operator(&server).download("..%2Fa.b", &upload);
    let file = download().send().await.unwrap();
    assert_eq!(file.headers()["content-type"], "application/pdf");
    assert_eq!(file.headers()["content-disposition"], "attachment; filename*=UTF-8''%E6%9E%87%22.pdf");
    assert_eq!(status(download().header("if-none-match", &file.headers()["etag"])).await, 304);
    assert_eq!(file.text().await.unwrap(), "abc");
}

#[tokio::test]
async fn a_file_belongs_to_one_owner_and_one_thread() {
    let root = tempfile::tempdir().unwrap();
    let server = rooted(root.path(), &[]);
    let callers = [Caller::operator(&server), Caller::guest(&server).await, Caller::guest(&server).await];
    for owner in &callers {
        let upload = owner.upload("t", "a", "image/png", &owner.1).await;
        assert_eq!(status(owner.download("u", &upload)).await, 404);
        for caller in &callers {
            assert_eq!(
                status(caller.download("t", &upload)).await,
                if caller.1 == owner.1 { 200 } else { 404 }
            );
        }
    }
    assert_eq!(status(callers[0].get("/threads/t/attachments/..%2F..%2Fx")).await, 404);
}

#[tokio::test]
async fn a_damaged_file_is_not_served_until_it_is_uploaded_again() {
    let root = tempfile::tempdir().unwrap();
    let server = rooted(root.path(), &[]);
    let me = Caller::operator(&server);
    let upload = me.upload("t", "a", "image/png", "abc").await;
    write(&root.path().join(upload["relativePath"].as_str().unwrap()), "abd");
    assert_eq!(status(me.download("t", &upload)).await, 500);
    me.upload("t", "a", "image/png", "abc").await;
    assert_eq!(text(me.download("t", &upload)).await, "abc");
}

#[tokio::test]
async fn an_upload_over_the_limit_is_refused_before_it_has_arrived() {
    let root = tempfile::tempdir().unwrap();
    let server = rooted(root.path(), &["--max-upload", "1KiB"]);
    let me = Caller::operator(&server);
    let upload = |length| me.post("/threads/t/attachments", "a".repeat(length));
    assert_eq!(status(upload(1024)).await, 201);
    assert_eq!([status(upload(1025)).await, status(upload(30 << 20)).await], [413, 413]);
    for mime in ["png", "multipart/form-data; boundary=a"] {
        assert_eq!(status(upload(1).header("content-type", mime)).await, 415);
    }

    // Neither of these bodies ever ends.
    let chunk = format!("Transfer-Encoding: chunked\r\n\r\n800\r\n{}\r\n", "a".repeat(0x800));
    for rest in ["Content-Length: 9000000000\r\n\r\n", &chunk] {
        let mut connection = TcpStream::connect(server.url.authority()).unwrap();
        let head = "POST /threads/t/attachments HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer";
        write!(connection, "{head} {OPERATOR}\r\n{rest}").unwrap();
        let mut answer = [0; 12];
        connection.read_exact(&mut answer).unwrap();
        assert_eq!(&answer, b"HTTP/1.1 413");
    }
}

#[test]
fn a_client_that_reads_only_after_sending_gets_every_refusal() {
    let server = Server::start(&mut for_many(&["--max-upload=1", "--max-operator-rate=2"]));
    let body = vec![0; 16 << 20];
    for (path, host, token, expected) in [
        ("attachments", "other.test", OPERATOR, "403"),
        ("attachments", "localhost", "wrong", "401"),
        ("nothing", "localhost", OPERATOR, "404"),
        ("attachments", "localhost", OPERATOR, "413"),
        ("cancel", "localhost", OPERATOR, "404"),
        ("attachments", "localhost", OPERATOR, "429"),
    ] {
        let mut connection = TcpStream::connect(server.url.authority()).unwrap();
        let head = format!("POST /threads/t/{path} HTTP/1.1\r\nHost: {host}\r\nConnection: close");
        let length = body.len();
        write!(connection, "{head}\r\nAuthorization: Bearer {token}\r\nContent-Length: {length}\r\n\r\n")
            .unwrap();
        connection.write_all(&body).unwrap();
        assert_eq!(&read_to_string(connection).unwrap()[9..12], expected);
    }
}

#[tokio::test]
async fn an_existing_archive_opens_and_its_old_references_migrate() {
    let root = tempfile::tempdir().unwrap();
    let path = format!(".coding-agent-chat/conversations/old%2E1/attachments/{ABC}.png");
    write(&root.path().join(&path), "abc");
    write(&root.path().join("shots/old.gif"), "old");
    write(&root.path().join("big.png"), &"a".repeat(2000));
    let server = rooted(root.path(), &["--attachment-folder", ".coding-agent-chat", "--max-upload", "1KiB"]);
    let me = Caller::operator(&server);
    let file = me.get(&format!("/threads/old.1/attachments/{ABC}.png")).send().await.unwrap();
    assert_eq!(file.headers()["content-type"], "image/png");
    assert_eq!(file.text().await.unwrap(), "abc");

    let stored = |length: u8, path: &str| {
        json!({
            "kind": "stored", "schemaVersion": 1, "relativePath": path, "contentHash": format!("sha256:{ABC}"),
            "mime": "image/png", "sizeBytes": length, "alt": "Shot",
        })
    };
    let readable =
        json!([stored(3, &path), { "alt": "Old", "url": "shots/old.gif" }, "data:image/png;base64,bmV3"]);
    for (entry, content) in me.migrate(readable.clone()).await.iter().zip(["abc", "old", "new"]) {
        assert_eq!(text(me.download("new", entry)).await, content);
    }
    let reasons =
        |entries: Vec<Value>| entries.iter().map(|entry| entry["reason"].clone()).collect::<Value>();
    let lost = json!([
        stored(4, &path),
        stored(3, &format!("a/{path}")),
        "gone.png",
        "shots",
        "big.png/a",
        "big.png",
        "blob:a"
    ]);
    let lost = me.migrate(lost).await;
    assert_eq!(
        lost[2],
        json!({ "kind": "unavailable", "alt": "gone.png", "reason": "legacy-not-found", "legacyUrl": "gone.png" })
    );
    let (absent, unsupported) = ("legacy-not-found", "unsupported-legacy-reference");
    assert_eq!(
        reasons(lost),
        json!(["hash-mismatch", "not-found", absent, absent, absent, "too-large", unsupported])
    );

    let of_guest = Caller::guest(&server).await.migrate(readable).await;
    assert_eq!(reasons(of_guest), json!(["invalid-reference", unsupported, null]));
}

#[cfg(unix)]
#[tokio::test]
async fn a_link_does_not_lead_out_of_the_root() {
    let (root, outside) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let file = outside.path().join(format!("attachments/{ABC}.png"));
    write(&file, "abc");
    fs::create_dir_all(root.path().join(".loquat/conversations")).unwrap();
    std::os::unix::fs::symlink(outside.path(), root.path().join(".loquat/conversations/t")).unwrap();
    std::os::unix::fs::symlink(&file, root.path().join("old.png")).unwrap();
    let server = rooted(root.path(), &[]);
    let me = Caller::operator(&server);
    assert_eq!(status(me.get(&format!("/threads/t/attachments/{ABC}.png"))).await, 404);
    assert_eq!(status(me.post("/threads/t/attachments", "new")).await, 503);
    assert_eq!(me.migrate(json!(["old.png"])).await[0]["kind"], "unavailable");
    status(me.request(Method::DELETE, "/threads/t")).await;
    assert_eq!(fs::read_dir(file.parent().unwrap()).unwrap().count(), 1);
}
