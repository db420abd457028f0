//! The models on offer, and which of them a run gets.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use loquat_server::{Catalog, Choice, ModelOption};
use tokio::sync::Mutex;
use tokio::time::timeout;

use super::{Model, Provider};

const LIST_AGAIN_AFTER: Duration = Duration::from_secs(60);
const LIST_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Clone, Default)]
pub struct Models {
    /// The default first, and then those that take over, in order.
    pub configured: Vec<Model>,
    pub listings: Vec<Arc<Listing>>,
}

/// All the models of one provider.
pub struct Listing {
    provider: Arc<dyn Provider>,
    known: Mutex<(Option<Instant>, Vec<String>)>,
}

impl Listing {
    pub fn new(provider: Arc<dyn Provider>) -> Self {
        Self { provider, known: Mutex::default() }
    }

    /// What the provider last said, if it does not answer now.
    async fn models(&self) -> Vec<Model> {
        let mut known = self.known.lock().await;
        if known.0.is_none_or(|asked| asked.elapsed() > LIST_AGAIN_AFTER) {
            match timeout(LIST_TIMEOUT, self.provider.models()).await {
                Ok(Ok(names)) => known.1 = names,
                Ok(Err(failure)) => tracing::warn!("The models could not be listed. {}", failure.message),
                Err(_) => tracing::warn!("The models could not be listed in time."),
            }
            known.0 = Some(Instant::now());
        }
        known.1.iter().map(|name| Model::shared(name.clone(), Arc::clone(&self.provider))).collect()
    }
}

impl Models {
    pub async fn catalog(&self) -> Catalog {
        let default = self.available().next().map(|model| &model.option.id);
        let option =
            |model: Model| ModelOption { is_default: Some(&model.option.id) == default, ..model.option };
        let all = self.configured.iter().cloned().chain(self.listed().await);
        Catalog { models: all.map(option).collect(), ..Catalog::default() }
    }

    /// The model, its reasoning level, and the models that may take over from it.
    pub async fn choose(&self, choice: Choice) -> Result<(Model, Option<String>, VecDeque<Model>), String> {
        let is_chosen = |model: &Model| choice.model.as_ref().is_none_or(|id| *id == model.option.id);
        let (mut chosen, others): (VecDeque<_>, _) = self.available().cloned().partition(is_chosen);
        if chosen.is_empty() {
            chosen.extend(self.listed().await.into_iter().find(is_chosen));
        }
        let Some(model) = chosen.pop_front() else {
            return Err(format!(
                "The model {:.80} is not on offer. Choose another.",
                choice.model.unwrap_or_default()
            ));
        };
        chosen.extend(others);
        let level = choice.thinking_level.filter(|level| model.option.thinking_levels.contains(level));
        let level = level.or_else(|| model.option.default_thinking_level.clone());
        Ok((model, level, chosen))
    }

    fn available(&self) -> impl Iterator<Item = &Model> {
        self.configured.iter().filter(|model| model.option.available)
    }

    /// Those that are not configured.
    async fn listed(&self) -> Vec<Model> {
        let lists = join_all(self.listings.iter().map(|listing| listing.models())).await;
        let mut seen: HashSet<_> =
            self.configured.iter().flat_map(|it| [it.name.clone(), it.option.id.clone()]).collect();
        lists.into_iter().flatten().filter(|model| seen.insert(model.name.clone())).collect()
    }
}
