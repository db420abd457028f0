//! The samples in the manual, run as they are printed.

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::time::Duration;

use serde_json::Value;

use super::uploads::{Caller, for_many, json};
use super::*;

const DEBIAN_NGINX: &str = "/usr/sbin/nginx";

fn samples(page: &'static str, language: &str) -> Vec<&'static str> {
    let blocks = page.split("```").skip(1).step_by(2);
    blocks.filter_map(|block| block.strip_prefix(language)).map(str::trim).collect()
}

#[tokio::test]
async fn the_requests_for_attachments_get_the_answers_shown() {
    let page = include_str!("../../../../docs/attachments.md");
    let server = Server::start(&mut for_many(&[]));
    let mut answers = Vec::new();
    for sample in samples(page, "http") {
        let (head, body) = sample.split_once("\n\n").unwrap();
        let mut lines = head.lines();
        let request =
            Caller::operator(&server).post(lines.next().unwrap().strip_prefix("POST ").unwrap(), body);
        let headers = lines.map(|line| line.split_once(": ").unwrap());
        answers.push(json(headers.fold(request, |request, (name, value)| request.header(name, value))).await);
    }
    let shown: Vec<Value> = samples(page, "json").iter().map(|text| text.parse().unwrap()).collect();
    assert_eq!(shown, [answers[0].clone(), answers[2][1].clone()]);
    assert_eq!(answers[2][0]["assetId"], answers[0]["assetId"]);
}

#[tokio::test]
async fn the_nginx_sample_passes_large_uploads_and_no_claimed_address() {
    let server = Server::start(&mut for_many(&["--public-url=https://chat.example.com", "--max-rate=1"]));
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    // Only the addresses change, and TLS is left out.
    let sample = samples(include_str!("../../../../docs/deployment.md"), "nginx")[0]
        .replace("443 ssl", &address.to_string())
        .replace("ssl_", "# ")
        .replace("127.0.0.1:4747", server.url.authority());
    let folders =
        ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|kind| format!("{kind}_temp_path .;"));
    // As root, nginx wants a user with a group of the same name, even though it starts no worker.
    let alone = "daemon off; master_process off; user daemon; pid pid; events {}";
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("nginx.conf");
    fs::write(&file, format!("{alone} http {{ access_log off; {} {sample} }}", folders.concat())).unwrap();
    // Debian keeps it off a user's path.
    let mut nginx = Command::new(if Path::new(DEBIAN_NGINX).exists() { DEBIAN_NGINX } else { "nginx" });
    nginx.args(["-e", "stderr", "-p"]).arg(folder.path()).arg("-c").arg(file);
    let mut nginx = Running(nginx.spawn().expect("nginx is installed"));
    while TcpStream::connect(address).is_err() {
        assert_eq!(nginx.0.try_wait().unwrap(), None);
        tokio::time::sleep(Duration::from_millis(20)).await;
    }

    let upload = |claimed_address| {
        let request = server.client.post(format!("http://{address}/threads/t/attachments"));
        let request = request.header("host", "chat.example.com").header("origin", "https://chat.example.com");
        status(request.header("x-forwarded-for", claimed_address).body(vec![0; 2 << 20]))
    };
    assert_eq!([upload("192.0.2.1").await, upload("192.0.2.2").await], [201, 429]);
}
