//! `guard pack install URL`, against a server of the test's own on loopback.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::{fs, thread};

use guard::model::Verdict;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use super::publisher::{Publisher, refuses};
use super::test_pack::TestPack;
use crate::support::World;

/// Serves the files of a folder, and gives its URL. Its certificate is `cert.pem` in the project.
#[allow(
    deprecated,
    reason = "the builder that picks the one provider compiled in"
)]
pub fn serve(world: &World, folder: PathBuf) -> String {
    let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem -out cert.pem \
        -subj /CN=packs -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
    assert_cmd::Command::from_std(world.program("openssl"))
        .args(request.split_whitespace())
        .unwrap();
    let certificate = CertificateDer::from_pem_file(world.project.join("cert.pem")).unwrap();
    let key = PrivateKeyDer::from_pem_file(world.project.join("key.pem")).unwrap();
    let config = Arc::new(
        ServerConfig::builder()
            .with_no_client_auth()
            .with_single_cert(vec![certificate], key)
            .unwrap(),
    );

    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for socket in listener.incoming() {
            let stream = StreamOwned::new(
                ServerConnection::new(Arc::clone(&config)).unwrap(),
                socket.unwrap(),
            );
            // guard hangs up on most of these answers, as it should.
            let _ = answer(stream, &folder);
        }
    });
    url
}

fn answer(mut stream: StreamOwned<ServerConnection, TcpStream>, folder: &Path) -> io::Result<()> {
    let head: Vec<_> = BufReader::new(&mut stream)
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .collect();
    let path = head
        .first()
        .and_then(|line| line.split([' ', '?']).nth(1))
        .unwrap_or("/");
    let port = stream.sock.local_addr()?.port();
    let mut start = |status: &str| write!(stream, "HTTP/1.1 {status}\r\nConnection: close\r\n\r\n");
    match (path, fs::read(folder.join(&path[1..]))) {
        ("/endless", _) => {
            start("200 OK").and_then(|()| io::copy(&mut io::repeat(0), &mut stream).map(drop))
        }
        ("/silent", _) => stream.read_to_end(&mut Vec::new()).map(drop),
        ("/plain", _) => start(&format!(
            "302 Found\r\nContent-Length: 0\r\nLocation: http://127.0.0.1:{port}/"
        )),
        (_, Ok(file)) => start(&format!("200 OK\r\nContent-Length: {}", file.len()))
            .and_then(|()| stream.write_all(&file)),
        (_, Err(_)) => start("404 Not Found\r\nContent-Length: 0"),
    }?;
    stream.flush()
}

/// A SOCKS5 proxy that joins every client to one port of this machine, and reports each before it does.
fn socks_proxy(port: u16, clients: mpsc::Sender<()>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    thread::spawn(move || {
        for client in listener.incoming() {
            let mut client = client.unwrap();
            let read = |mut client: &TcpStream, count: u8| {
                let mut bytes = vec![0; count.into()];
                client.read_exact(&mut bytes).unwrap();
                bytes
            };
            let methods = read(&client, 2)[1];
            read(&client, methods);
            client.write_all(&[5, 0]).unwrap();
            let is_ipv4 = read(&client, 4)[3] == 1;
            let host_bytes = if is_ipv4 { 4 } else { read(&client, 1)[0] };
            read(&client, host_bytes + 2);
            clients.send(()).unwrap();
            client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).unwrap();

            let mut server = TcpStream::connect(("127.0.0.1", port)).unwrap();
            let mut from = client.try_clone().unwrap();
            let mut to = server.try_clone().unwrap();
            thread::spawn(move || io::copy(&mut from, &mut to));
            thread::spawn(move || io::copy(&mut server, &mut client));
        }
    });
    address
}

#[test]
fn a_download_never_goes_round_the_proxy() {
    let world = World::new();
    let path = PathBuf::from(Publisher::trusted(&world, "acme").publish(&TestPack::new("widgets")));
    let server = serve(&world, path.parent().unwrap().to_owned());
    let (sender, clients) = mpsc::channel();
    let proxy = socks_proxy(server.rsplit(':').next().unwrap().parse().unwrap(), sender);
    let install = |scheme: &str| {
        let mut install = world.guard(&["pack", "install", &format!("{server}/widgets.wasm")]);
        install
            .env("SSL_CERT_FILE", "cert.pem")
            .env("ALL_PROXY", format!("{scheme}://{proxy}"))
            .assert()
    };

    let refusal = install("socks9").failure();
    assert!(String::from_utf8_lossy(&refusal.get_output().stderr).contains("ALL_PROXY"));
    for scheme in ["socks5", "socks5h"] {
        install(scheme).success();
        assert_eq!(clients.try_iter().count(), 2, "the pack and its signature");
    }
}

#[test]
fn a_pack_is_downloaded_over_https_within_limits() {
    let world = World::new();
    let path = PathBuf::from(Publisher::trusted(&world, "acme").publish(&TestPack::new("widgets")));
    fs::copy(&path, path.with_file_name("bare.wasm")).unwrap();
    let server = serve(&world, path.parent().unwrap().to_owned());
    let install = |file: &str, timeout: &str| {
        let mut install = world.guard(&[
            "pack",
            "install",
            &format!("{server}/{file}"),
            "--timeout",
            timeout,
        ]);
        String::from_utf8(
            install
                .env("SSL_CERT_FILE", "cert.pem")
                .output()
                .unwrap()
                .stderr,
        )
        .unwrap()
    };

    refuses(
        &world,
        &["pack", "install", &format!("{server}/widgets.wasm")],
        "certificate",
    );
    refuses(
        &world,
        &[
            "pack",
            "install",
            &format!("{server}/widgets.wasm").replace("https", "http"),
        ],
        "HTTPS only",
    );
    for (file, timeout, cause) in [
        ("absent.wasm", "60s", "the server has no such file"),
        ("bare.wasm", "60s", "unsigned"),
        ("endless", "60s", "over the limit"),
        ("plain", "60s", "https only"),
        ("silent", "200ms", "timeout"),
    ] {
        let message = install(file, timeout);
        assert!(message.contains(cause), "{file}: {message}");
    }
    world.assert_verdict(Verdict::Allow, "widget a");

    assert_eq!(install("widgets.wasm?download=1", "60s"), "");
    world.assert_verdict(Verdict::Deny, "widget a");
}
