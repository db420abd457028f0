//! Parts that stand in a message of their own: citations and questions.

/// A source of an answer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Citation {
    /// What it is called.
    pub title: Option<String>,
    /// Where it is. The agent chose this address.
    pub url: Option<String>,
}

/// A card that asks the reader, whose next message is the answer. The run does not wait for it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Questions {
    /// Set if it is a form, with one submit for all its questions. It may repeat across turns.
    pub form_id: Option<String>,
    /// What comes before the questions.
    pub intro: Option<String>,
    /// The questions, in order.
    pub questions: Vec<Question>,
}

/// One question on a card.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Question {
    /// Names it within its card.
    pub id: String,
    /// What is asked.
    pub prompt: String,
    /// What can be chosen. With none, the answer is free text.
    pub options: Vec<Choice>,
    /// Several options may be chosen.
    pub multi_select: bool,
    /// Free text is allowed beside the options.
    pub allow_other: bool,
    /// The hint in the field for free text.
    pub other_placeholder: Option<String>,
}

/// One option of a [`Question`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Choice {
    /// Names it within its question.
    pub id: String,
    /// What is shown, and sent as the answer.
    pub label: String,
    /// A line of explanation.
    pub detail: Option<String>,
}
