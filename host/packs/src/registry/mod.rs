//! Signed files in an OCI registry.
//!
//! A file is the only layer of its artifact, and its signature is an annotation of the manifest. So a client that
//! expects one layer can pull it, and a tool that copies the manifest copies the signature.

mod address;
mod connection;
mod credentials;
mod failure;
mod wasm_config;

use std::collections::BTreeMap;
use std::io::Cursor;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use guard_base::system::Machine;
use guard_base::system::text::printable;
use oci_client::RegistryOperation;
use oci_client::annotations::ORG_OPENCONTAINERS_IMAGE_TITLE;
use oci_client::client::{Config, ImageLayer};
use oci_client::manifest::{OCI_IMAGE_MEDIA_TYPE, OciImageManifest};
use oci_client::secrets::RegistryAuth;
use ureq::http::HeaderValue;

pub use self::address::Address;
use super::signed::MAX_SIGNATURE_BYTES;
use super::{Manifest, Signed, SignedFile, signature};

pub const SCHEME: &str = "oci";
pub(super) const PACK_MEDIA_TYPE: &str = "application/wasm";

const EMPTY_MEDIA_TYPE: &str = "application/vnd.oci.empty.v1+json";
const SIGNATURE_ANNOTATION: &str = "guard.signature";
const MAX_MANIFEST_BYTES: usize = 1 << 20;

/// Uploads a file of any media type, and gives its address by digest.
pub fn push(
    to: &Address,
    file: &SignedFile,
    media_type: &str,
    file_name: &str,
    timeout: Duration,
    machine: &Machine,
) -> anyhow::Result<Address> {
    let layer = layer(&file.content, media_type, file_name);
    let config = Config::new("{}", EMPTY_MEDIA_TYPE.to_owned(), None);
    upload(to, layer, config, &file.signature, timeout, machine)
}

/// Uploads a pack in the CNCF's layout for Wasm artifacts, and gives its address by digest.
pub fn push_pack(
    to: &Address,
    pack: &Signed,
    timeout: Duration,
    machine: &Machine,
) -> anyhow::Result<Address> {
    let file_name = format!("{}.wasm", Manifest::of(&pack.wasm)?.name);
    let layer = layer(&pack.wasm, PACK_MEDIA_TYPE, &file_name);
    let config = wasm_config::of(&pack.wasm)?;
    upload(to, layer, config, &pack.signature, timeout, machine)
}

fn layer(content: &[u8], media_type: &str, file_name: &str) -> ImageLayer {
    let title = annotation(ORG_OPENCONTAINERS_IMAGE_TITLE, file_name.to_owned());
    ImageLayer::new(content.to_vec(), media_type.to_owned(), Some(title))
}

fn annotation(name: &str, value: String) -> BTreeMap<String, String> {
    BTreeMap::from([(name.to_owned(), value)])
}

fn upload(
    to: &Address,
    layer: ImageLayer,
    config: Config,
    signature: &[u8],
    timeout: Duration,
    machine: &Machine,
) -> anyhow::Result<Address> {
    let target = to.reference();
    ensure!(
        target.digest().is_none(),
        "a push goes to a tag, not a digest; write oci://HOST/NAME:TAG"
    );
    let armour = format!("{}\n", signature::typed_text(signature));
    let mut manifest = OciImageManifest::build(
        std::slice::from_ref(&layer),
        &config,
        Some(annotation(SIGNATURE_ANNOTATION, armour)),
    );
    manifest.media_type = Some(OCI_IMAGE_MEDIA_TYPE.to_owned());
    if config.media_type == EMPTY_MEDIA_TYPE {
        manifest.artifact_type = Some(layer.media_type.clone());
    }
    // The client's own serialiser leaves the signature's line breaks unescaped, which is not JSON.
    let manifest = serde_json::to_vec(&manifest)?;
    let pinned = to.with_digest(digest_of(&manifest));

    let operation = RegistryOperation::Push;
    connection::run(to, operation, timeout, machine, |client| async move {
        for blob in [layer.data, config.data] {
            let digest = digest_of(&blob);
            client.push_blob(target, blob, &digest).await?;
        }
        client
            .push_manifest_raw(
                target,
                manifest,
                HeaderValue::from_static(OCI_IMAGE_MEDIA_TYPE),
            )
            .await?;
        anyhow::Ok(pinned)
    })
}

/// Downloads a file and its signature. Digests are checked here; the signature is for the caller to verify.
pub(super) fn pull(
    from: &Address,
    media_type: &str,
    max_bytes: u64,
    timeout: Duration,
    machine: &Machine,
) -> anyhow::Result<SignedFile> {
    let source = from.reference();
    let operation = RegistryOperation::Pull;
    connection::run(from, operation, timeout, machine, |client| async move {
        // The client keeps the login that it was first given, and passes over this one.
        let (manifest, _) = client
            .pull_manifest_raw(source, &RegistryAuth::Anonymous, &[OCI_IMAGE_MEDIA_TYPE])
            .await?;
        let listed = Listed::in_manifest(&manifest, media_type, max_bytes)?;

        // The buffer cannot grow, and the bare digest leaves out any other URL that the manifest gives.
        let mut content = vec![0; listed.size];
        let buffer = Cursor::new(content.as_mut_slice());
        client
            .pull_blob(source, listed.digest.as_str(), buffer)
            .await?;
        ensure!(digest_of(&content) == listed.digest, failure::ALTERED);
        anyhow::Ok(SignedFile {
            content,
            signature: listed.signature.into_bytes(),
        })
    })
}

/// What a manifest says of its one file.
struct Listed {
    digest: String,
    size: usize,
    signature: String,
}

impl Listed {
    fn in_manifest(json: &[u8], media_type: &str, max_bytes: u64) -> anyhow::Result<Self> {
        ensure!(
            json.len() <= MAX_MANIFEST_BYTES,
            "its manifest is over the limit of {MAX_MANIFEST_BYTES} bytes"
        );
        let Ok(manifest) = serde_json::from_slice::<OciImageManifest>(json) else {
            bail!("the registry's answer is not the manifest of one OCI artifact");
        };
        let [layer] = manifest.layers.as_slice() else {
            bail!(
                "it has {} layers, not one of type {media_type}; check the address",
                manifest.layers.len()
            );
        };
        ensure!(
            layer.media_type == media_type,
            "its type is {}, not {media_type}; check the address",
            printable(&layer.media_type, 80)
        );
        ensure!(
            address::is_digest(&layer.digest),
            "its manifest gives no SHA-256 digest"
        );
        ensure!(
            u64::try_from(layer.size).is_ok_and(|size| size <= max_bytes),
            "it is over the limit of {max_bytes} bytes"
        );
        let signature = manifest
            .annotations
            .unwrap_or_default()
            .remove(SIGNATURE_ANNOTATION)
            .context("unsigned: its manifest holds no signature; push it with guard")?;
        ensure!(
            signature.len() as u64 <= MAX_SIGNATURE_BYTES,
            "its signature is over the limit of {MAX_SIGNATURE_BYTES} bytes"
        );
        Ok(Self {
            digest: layer.digest.clone(),
            size: layer.size.try_into()?,
            signature,
        })
    }
}

fn digest_of(bytes: &[u8]) -> String {
    format!("sha256:{}", signature::sha256(bytes))
}
