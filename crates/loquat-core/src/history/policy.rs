//! The settings of the window, and how a history opens under them.

const DAY_MILLIS: f64 = 86_400_000.0;
/// Far above any real history, and low enough that sums of counts fit in 32 bits.
const MAX_COUNT: f64 = 100_000_000.0;

/// When a history counts as long, and in what steps it is shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Policy {
    /// Only a history of more messages has an [`OldLayer`].
    pub message_count_threshold: usize,
    /// How long before the newest message the old layer ends.
    pub message_age_days: f64,
    /// A history of at most this many messages opens whole.
    pub small_chat_message_count: usize,
    /// How much of the old layer one request of the reader adds.
    pub load_more_message_count: usize,
    /// Past this many messages the window slides.
    pub max_window_message_count: usize,
    /// The length of the first page.
    pub initial_page_message_count: usize,
    /// The length of each later page.
    pub page_message_count: usize,
    /// This near an edge, the window grows.
    pub boundary_trigger_px: f64,
    /// The room that is kept at an edge for what lies beyond it.
    pub estimated_row_height_px: f64,
    /// How many messages the window keeps on each side of those in view.
    pub virtual_buffer_rows: usize,
    /// Going to the start past more messages than this needs the host's consent.
    pub jump_to_start_confirm_message_count: usize,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            message_count_threshold: 500,
            message_age_days: 7.0,
            small_chat_message_count: 30,
            load_more_message_count: 1_000,
            max_window_message_count: 5_000,
            initial_page_message_count: 100,
            page_message_count: 200,
            boundary_trigger_px: 200.0,
            estimated_row_height_px: 120.0,
            virtual_buffer_rows: 50,
            jump_to_start_confirm_message_count: 2_000,
        }
    }
}

/// What is known of a whole history.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Extent {
    /// How many messages it has.
    pub total: usize,
    /// The times of its oldest and its newest message.
    pub times: Option<[i64; 2]>,
}

/// How a history opens.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Opening {
    /// How many messages to ask for.
    pub limit: usize,
    /// What is left out until the reader asks for it.
    pub old_layer: Option<OldLayer>,
}

/// The messages that are shown only on request.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OldLayer {
    /// They were written before this time.
    pub since: i64,
    /// Where messages have no times, they are all but this many.
    pub recent_count: usize,
}

impl Policy {
    /// The defaults with these settings, by their names in JavaScript. NaN stands for what is no number.
    ///
    /// # Errors
    /// A sentence that names the setting which is unknown or out of range.
    pub fn with(settings: &[(String, f64)]) -> Result<Self, String> {
        let mut policy = Self::default();
        for (name, value) in settings {
            let fault = |rule: &str| [name, rule].concat();
            let amount = || match value.is_finite() && *value > 0.0 {
                true => Ok(*value),
                false => Err(fault(" must be a number above 0.")),
            };
            let count = || match value.fract() == 0.0 && *value > 0.0 {
                true => Ok(value.min(MAX_COUNT) as usize),
                false => Err(fault(" must be a whole number above 0.")),
            };
            match name.as_str() {
                "messageCountThreshold" => policy.message_count_threshold = count()?,
                "messageAgeDays" => policy.message_age_days = amount()?,
                "smallChatMessageCount" => policy.small_chat_message_count = count()?,
                "loadMoreMessageCount" => policy.load_more_message_count = count()?,
                "maxWindowMessageCount" => policy.max_window_message_count = count()?,
                "initialPageMessageCount" => policy.initial_page_message_count = count()?,
                "pageMessageCount" => policy.page_message_count = count()?,
                "boundaryTriggerPx" => policy.boundary_trigger_px = amount()?,
                "estimatedRowHeightPx" => policy.estimated_row_height_px = amount()?,
                "virtualBufferRows" => policy.virtual_buffer_rows = count()?,
                "jumpToStartConfirmMessageCount" => policy.jump_to_start_confirm_message_count = count()?,
                _ => return Err(fault(" is not a setting.")),
            }
        }
        if policy.small_chat_message_count > policy.max_window_message_count {
            return Err("smallChatMessageCount must not be above maxWindowMessageCount.".into());
        }
        Ok(policy)
    }

    /// With no extent, a history opens with one page and grows by pages.
    pub fn opening(&self, extent: Option<Extent>) -> Opening {
        let limit = self.initial_page_message_count.min(self.max_window_message_count);
        let Some(Extent { total, times }) = extent else { return Opening { limit, old_layer: None } };
        if total <= self.small_chat_message_count {
            return Opening { limit: limit.max(total), old_layer: None };
        }
        let old_layer =
            times.filter(|_| total > self.message_count_threshold).and_then(|[oldest, newest]| {
                let since = newest.saturating_sub((self.message_age_days * DAY_MILLIS) as i64);
                (oldest < since).then_some(OldLayer { since, recent_count: self.message_count_threshold })
            });
        Opening { limit, old_layer }
    }

    /// How far the window grows when the reader nears an edge.
    pub fn step(&self) -> usize {
        self.within_half(self.page_message_count)
    }

    /// How far it grows when they ask for more of the old layer.
    pub fn stride(&self) -> usize {
        self.within_half(self.load_more_message_count)
    }

    /// How many messages it keeps on each side of those in view.
    pub fn buffer(&self) -> usize {
        self.virtual_buffer_rows.min(self.max_window_message_count / 5)
    }

    /// What is added must leave room for what is being read.
    fn within_half(&self, count: usize) -> usize {
        count.min(self.max_window_message_count.div_ceil(2))
    }
}
