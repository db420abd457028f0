//! Streams through a real nginx.

use std::process::{Child, Command, Stdio};

use super::*;

/// Stopped when it is dropped.
struct Nginx {
    child: Child,
    api: Api,
    _folder: tempfile::TempDir,
}

impl Nginx {
    /// Apart from where it keeps its files and `settings`, it has nginx's own defaults.
    async fn start(server: &Server, settings: &str) -> Self {
        let (folder, port, origin) = (tempfile::tempdir().unwrap(), postgres::free_port(), &server.origin);
        let kinds = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
        let temporary = kinds.map(|kind| format!("{kind}_temp_path {kind};")).concat();
        let configuration = format!(
            "daemon off; master_process off; pid pid; error_log stderr; events {{}}
            http {{ access_log off; {temporary}
                server {{
                    listen 127.0.0.1:{port};
                    location / {{ proxy_pass {origin}; {settings} }}
                }}
            }}"
        );
        std::fs::write(folder.path().join("nginx.conf"), configuration).unwrap();
        let spawn = |program| {
            let mut command = Command::new(program);
            command
                .args(["-e", "stderr", "-c", "nginx.conf", "-p"])
                .arg(folder.path())
                .stdin(Stdio::null())
                .spawn()
        };
        let child = spawn("nginx").or_else(|_| spawn("/usr/sbin/nginx"));
        let child = child.expect("this test needs nginx, which `cargo xtask test` installs");
        let nginx =
            Self { child, api: Api::new(&format!("http://127.0.0.1:{port}"), "ann"), _folder: folder };
        eventually(async || nginx.api.request("GET /healthz").send().await.ok()).await;
        nginx
    }

    /// A durable run and a plain one, each with its stream through the proxy.
    async fn streams(&self, server: &Server) -> [(Played, Stream); 2] {
        self.api.ok(START, saying("go")).await;
        let durable = (server.next_run().await, self.api.follow("t", Some(1)).await);
        let body = json!({ "threadId": "u", "runId": "r", "messages": [] }).to_string();
        let plain = Stream::new(self.api.request("POST /agent").body(body).send().await.unwrap());
        [durable, (server.next_run().await, plain)]
    }
}

impl Drop for Nginx {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[tokio::test]
async fn the_first_words_pass_before_the_agent_has_finished() {
    let place = Place::sqlite();
    let server = place.serve().await;
    let nginx = Nginx::start(&server, "").await;
    for (run, mut stream) in nginx.streams(&server).await {
        assert_eq!(stream.response.headers()["cache-control"], "no-cache, no-transform");
        run.say("First");
        assert_eq!(stream.next().await.unwrap().1["delta"], "First");
        run.finish();
        assert_eq!(types(&stream.rest_of_run().await), "RUN_FINISHED");
    }
    // nginx acts on this header, and does not pass it on.
    assert_eq!(server.follow("t", None).await.response.headers()["x-accel-buffering"], "no");
}

#[tokio::test]
async fn heartbeats_hold_a_silent_run_past_the_idle_limit() {
    let place = Place::sqlite();
    let server = place.serve_with(false, |settings| settings.heartbeat = Duration::from_millis(200)).await;
    let nginx = Nginx::start(&server, "proxy_read_timeout 2s;").await;
    let held = nginx.streams(&server).await.map(async |(run, mut stream)| {
        while stream.heartbeats < 15 {
            assert_eq!(stream.next_or_heartbeat().await, Some((0, NULL)));
        }
        run.finish();
        assert_eq!(types(&stream.rest_of_run().await), "RUN_FINISHED");
    });
    futures_util::future::join_all(held).await;

    // Without them the proxy does give up.
    let server = place.serve().await;
    let nginx = Nginx::start(&server, "proxy_read_timeout 300ms;").await;
    let at = server.page("t").await["eventId"].as_i64();
    assert_eq!(nginx.api.follow("t", at).await.next().await, None);
}
