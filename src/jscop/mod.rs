//! JScop, Polly's JSON format for a model: writing it, and applying a file that the user has edited.
//!
//! An import either fails with the place and the cause, or gives a model whose order respects its
//! dependences and whose accesses have the right types and ranks. Only a changed access can change
//! what the program computes, and then there is a warning.

mod accesses;
mod arrays;
mod dataflow;
mod document;
mod export;
mod import;
mod path;
mod schedule;
#[cfg(test)]
mod tests;

pub use document::{Document, MAX_FILE_BYTES};
pub use export::export;
pub use import::{Imported, import};
pub use path::{file_name, safe_stem};

/// What is wrong with a file, and where.
#[derive(Debug, thiserror::Error)]
#[error("{place}: {cause}")]
pub struct Mistake {
    /// A line and column, or a path such as `statements[2].schedule`.
    pub place: String,
    pub cause: String,
}

/// The cause of a mistake, for the caller to give a place.
#[derive(Debug)]
struct Cause(String);

impl Cause {
    fn at(self, place: impl Into<String>) -> Mistake {
        // Causes quote the file, which may hold line breaks and terminal codes.
        let visible = |letter: char| {
            if letter.is_control() { letter.escape_debug().collect() } else { letter.to_string() }
        };
        Mistake { place: place.into(), cause: self.0.chars().map(visible).collect() }
    }
}

impl<T: std::error::Error> From<T> for Cause {
    fn from(error: T) -> Self {
        Self(error.to_string())
    }
}

type Checked<T> = Result<T, Cause>;

fn refuse<T>(cause: impl Into<String>) -> Checked<T> {
    Err(Cause(cause.into()))
}

/// `1 read`, `2 reads`.
fn counted(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// For a message about a name that is not among `known`.
fn nearest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> String {
    const LETTERS_COMPARED: usize = 200;
    let start: String = name.chars().take(LETTERS_COMPARED).collect();
    let best = known.min_by_key(|other| strsim::levenshtein(&start, other));
    best.map(|best| format!("; did you mean '{best}'?")).unwrap_or_default()
}
