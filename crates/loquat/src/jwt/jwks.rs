//! An issuer's public keys, kept current.

use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::http::StatusCode;
use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use jsonwebtoken::{Algorithm, AlgorithmFamily, DecodingKey, Header};
use loquat_server::Problem;
use reqwest::{Client, Url};
use serde_json::Value;
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep, sleep_until};

/// A key that the issuer has withdrawn counts for this long at most.
const REFRESH_EVERY: Duration = Duration::from_secs(300);
/// However many unknown keys are named, the issuer is asked no more often than this.
const MIN_INTERVAL: Duration = Duration::from_secs(2);
const TIMEOUT: Duration = Duration::from_secs(5);
const MAX_BYTES: usize = 1 << 20;

pub struct Jwks {
    url: Url,
    client: Client,
    keys: RwLock<Vec<(Jwk, DecodingKey)>>,
    /// When the last fetch began, and whether it worked.
    last_fetch: Mutex<Option<(Instant, bool)>>,
}

impl Jwks {
    /// Starts to follow `url`. An issuer that is down is logged, and does not keep the server from starting.
    pub fn follow(url: Url) -> Result<Arc<Self>> {
        let client = loquat_agents::http_client(&url).context("cannot set up a client for --jwt-jwks")?;
        let jwks = Arc::new(Self { url, client, keys: RwLock::default(), last_fetch: Mutex::default() });
        let followed = Arc::clone(&jwks);
        tokio::spawn(async move {
            loop {
                followed.refresh().await;
                sleep(REFRESH_EVERY).await;
            }
        });
        Ok(jwks)
    }

    /// The keys that may have signed a token with this header. If none is known, the issuer is asked.
    pub async fn keys_for(&self, header: &Header) -> Result<Vec<DecodingKey>, Problem> {
        let known = self.known(header);
        if !known.is_empty() {
            return Ok(known);
        }
        let detail = "The server cannot get the keys that it checks a sign-in with.";
        let fresh = self.refresh().await.then(|| self.known(header));
        fresh.ok_or_else(|| Problem::new(StatusCode::SERVICE_UNAVAILABLE, detail).code("keys_unavailable"))
    }

    fn known(&self, header: &Header) -> Vec<DecodingKey> {
        let keys = self.keys.read().unwrap_or_else(PoisonError::into_inner);
        let fitting = keys.iter().filter(|(Jwk { common, .. }, key)| {
            key.family() == header.alg.family()
                && (header.kid.is_none() || header.kid == common.key_id)
                && common.key_algorithm.is_none_or(|only| Algorithm::try_from(only).ok() == Some(header.alg))
        });
        fitting.map(|(_, key)| key.clone()).collect()
    }

    /// Whether the keys are now as new as this call. Callers who wait together share one fetch.
    async fn refresh(&self) -> bool {
        let asked = Instant::now();
        let mut last_fetch = self.last_fetch.lock().await;
        match *last_fetch {
            Some((began, worked)) if began >= asked => return worked,
            Some((began, _)) => sleep_until(began + MIN_INTERVAL).await,
            None => {}
        }
        // Noted first, so that a caller who hangs up cannot get around the interval.
        let (_, worked) = last_fetch.insert((Instant::now(), false));
        match self.fetch().await {
            Ok(keys) => {
                *self.keys.write().unwrap_or_else(PoisonError::into_inner) = keys;
                *worked = true;
            }
            Err(error) => tracing::error!("cannot get the keys from --jwt-jwks: {error:#}"),
        }
        *worked
    }

    async fn fetch(&self) -> Result<Vec<(Jwk, DecodingKey)>> {
        let response = self.client.get(self.url.clone()).timeout(TIMEOUT).send().await;
        let mut response = response.map_err(reqwest::Error::without_url)?;
        ensure!(response.status().is_success(), "it answered {}", response.status());
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(reqwest::Error::without_url)? {
            body.extend_from_slice(&chunk);
            ensure!(body.len() <= MAX_BYTES, "its answer is larger than 1 MiB");
        }
        let set: Value = serde_json::from_slice(&body).unwrap_or_default();
        let keys = set["keys"].as_array().context("its answer is not a JSON Web Key Set")?;
        Ok(keys.iter().filter_map(signing_key).collect())
    }
}

/// Keys of other kinds are passed over. A secret that is published proves nothing.
fn signing_key(json: &Value) -> Option<(Jwk, DecodingKey)> {
    let jwk: Jwk = serde_json::from_value(json.clone()).ok()?;
    let key = DecodingKey::from_jwk(&jwk).ok()?;
    let signs = matches!(jwk.common.public_key_use, None | Some(PublicKeyUse::Signature));
    (signs && key.family() != AlgorithmFamily::Hmac).then_some((jwk, key))
}
