use std::fs;
use std::io::Read;

use super::*;

#[tokio::test]
async fn the_files_written_are_the_files_served_in_every_encoding() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("mine.txt"), "kept").unwrap();
    assert!(loquat(&["assets"]).arg(folder.path()).output().unwrap().status.success());
    assert!(folder.path().join("mine.txt").exists());
    let entry = fs::read_to_string(folder.path().join("loquat.js")).unwrap();
    let runtime = &entry[entry.find("runtime-").unwrap()..].split('/').next().unwrap();
    let names = fs::read_dir(folder.path().join(runtime)).unwrap().map(|file| file.unwrap().file_name());
    let mut paths: Vec<_> = names.map(|name| format!("{runtime}/{}", name.display())).collect();
    assert!(paths.iter().any(|path| path.ends_with(".wasm")));
    paths.push("loquat.js".into());

    let server = Server::start(&mut loquat(&[]));
    for path in paths {
        let written = fs::read(folder.path().join(&path)).unwrap();
        for machine_path in [env!("CARGO_MANIFEST_DIR").strip_suffix("loquat").unwrap(), "/registry/src/"] {
            assert!(!String::from_utf8_lossy(&written).contains(machine_path), "{path} names {machine_path}");
        }
        for (accepted, expected) in
            [("gzip, br", Some("br")), ("br;q=0, GZIP;q=0.5", Some("gzip")), ("identity", None)]
        {
            let response = server.get(&path).header("accept-encoding", accepted).send().await.unwrap();
            let headers = response.headers().clone();
            let header = |name| headers.get(name).map(|value| value.to_str().unwrap());
            assert_eq!(header("content-encoding"), expected);
            assert_eq!(header("content-type") == Some("application/wasm"), path.ends_with(".wasm"));
            assert_eq!(header("cache-control").unwrap().contains("immutable"), path != "loquat.js");
            assert!(headers.get_all("vary").iter().any(|name| name == "accept-encoding"));
            assert_eq!(status(server.get(&path).header("if-none-match", &headers["etag"])).await, 304);

            let body = &*response.bytes().await.unwrap();
            let mut reader: Box<dyn Read> = match expected {
                Some("br") => Box::new(brotli::Decompressor::new(body, 4096)),
                Some(_) => Box::new(flate2::read::GzDecoder::new(body)),
                None => Box::new(body),
            };
            let mut served = Vec::new();
            reader.read_to_end(&mut served).unwrap();
            assert!(served == written, "{path} as {expected:?}");
        }
        assert_eq!(status(server.get(&path).header("if-none-match", "W/\"old\"")).await, 200);
    }
}

#[tokio::test]
async fn an_allowed_origin_may_load_the_element_without_the_token() {
    let arguments = ["serve", "--public-url", "https://chat.test", "--allow-origin", "https://shop.test"];
    let server = Server::start(&mut loquat(&arguments));
    let response = server.get("loquat.js").header("origin", "https://shop.test").send().await.unwrap();
    assert_eq!(response.status(), 200);
    assert_eq!(response.headers()["access-control-allow-origin"], "https://shop.test");
    assert_eq!(status(server.get("loquat.js").header("origin", "https://other.test")).await, 403);
    assert_eq!(status(server.run()).await, 401, "a proxy makes even the demo reachable by others");
}

#[tokio::test]
async fn no_path_answers_a_foreign_host() {
    let server = Server::start(&mut loquat(&[]));
    for (path, own) in [
        ("/", 200),
        ("app.css", 200),
        ("icon.svg", 200),
        ("loquat.js", 200),
        ("healthz", 200),
        ("agent", 405),
        ("x", 404),
    ] {
        assert_eq!(status(server.get(path)).await, own, "{path}");
        assert_eq!(status(server.get(path).header("host", "other.test")).await, 403, "{path}");
    }
}

fn printed(arguments: &[&str]) -> String {
    let output = loquat(arguments).output().unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn notices_name_what_is_linked_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    printed(&["assets", folder.path().to_str().unwrap()]);
    let web = fs::read_to_string(folder.path().join("THIRD-PARTY-NOTICES.txt")).unwrap();
    let all = printed(&["licenses"]);
    assert!(all.contains(&web) && web.contains("Permission is hereby granted"));
    let names = |text: &str| {
        ["talc", "tokio", "walrus", "proptest"].map(|name| text.contains(&format!("\n{name} v")))
    };
    assert_eq!([names(&web), names(&all)], [[true, false, false, false], [true, true, false, false]]);
}

#[cfg(unix)]
#[test]
fn bash_completes_commands_flags_and_values() {
    for (words, expected) in [
        ("loquat se", "serve"),
        ("loquat serve --repl", "--replay"),
        ("loquat serve --protocol ai", "ai-sdk"),
    ] {
        let ask = format!(
            "COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _loquat loquat ${{COMP_WORDS[COMP_CWORD]}} ${{COMP_WORDS[COMP_CWORD - 1]}}; echo ${{COMPREPLY[@]}}"
        );
        let script = tempfile::NamedTempFile::new().unwrap();
        fs::write(&script, printed(&["completions", "bash"]) + &ask).unwrap();
        let output = Command::new("bash").arg(script.path()).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout).trim(), expected);
    }
}
