//! Gathers the options from `POLYTILE_OPTIONS` and then from the host's command line, which wins.

use std::env::{self, VarError};

use super::foreign::Text;
use crate::options::{Options, TABLE};

const VARIABLE: &str = "POLYTILE_OPTIONS";

/// `OptionDescription` in `bridge/options.cpp`.
#[repr(C)]
struct OptionDescription {
    name: Text,
    value_name: Text,
    help: Text,
    needs_value: bool,
}

unsafe extern "C" {
    fn polytile_option_value(index: usize, value: *mut Text) -> bool;
    fn polytile_misspelled_option(word: *mut Text) -> bool;
}

#[unsafe(no_mangle)]
unsafe extern "C" fn polytile_describe_option(index: usize, description: *mut OptionDescription) -> bool {
    unsafe {
        let Some(definition) = TABLE.get(index) else { return false };
        description.write(OptionDescription {
            name: Text::of(definition.name),
            value_name: Text::of(definition.value_name),
            help: Text::of(definition.help),
            needs_value: definition.needs_value,
        });
        true
    }
}

/// The options in force, or a message that says where the mistake is.
pub fn read() -> Result<Options, String> {
    let mut options = Options::default();
    match env::var(VARIABLE) {
        Ok(words) => options.set_all(&words).map_err(|error| format!("in {VARIABLE}: {error}"))?,
        Err(VarError::NotPresent) => {}
        Err(VarError::NotUnicode(_)) => return Err(format!("{VARIABLE} is not valid UTF-8")),
    }
    for word in command_line_words() {
        let word = String::from_utf8(word).map_err(|_| "a -polytile- option is not valid UTF-8")?;
        options.set(&word).map_err(|error| format!("on the command line: {error}"))?;
    }
    Ok(options)
}

/// Each `-polytile-` option that was given, without that prefix.
fn command_line_words() -> Vec<Vec<u8>> {
    let mut words = Vec::new();
    let mut text = Text::of("");
    // SAFETY: the bridge holds a flag for each row, and their values live as long as the library.
    unsafe {
        for (index, definition) in TABLE.iter().enumerate() {
            if polytile_option_value(index, &mut text) {
                words.push([definition.name.as_bytes(), b"=", text.bytes()].concat());
            }
        }
        if polytile_misspelled_option(&mut text) {
            words.push(text.bytes().to_vec());
        }
    }
    words
}
