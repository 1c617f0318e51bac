//! isl's notation, with the names that users know parameters and statements by.
//!
//! SAFETY, for the whole file: each raw object is made here and handed to exactly one function
//! that takes it, or to an owner.

use super::convert::{c_string, numbered, parameter_space, string};
use super::ffi::*;
use super::{Context, Error, Owned, Result, Set, count};
use crate::algebra::{Cond, Poly};
use std::ffi::{CString, c_char};

/// isl's parser recurses on brackets and signs, and its budget does not bound that.
const LONGEST_TEXT: usize = 16 << 10;
const DEEPEST_NESTING: i32 = 64;

/// The parameters of a model: each one's index and name, in printing order.
#[derive(Clone)]
pub struct Notation(pub Vec<(usize, String)>);

#[derive(Debug, thiserror::Error)]
pub enum ParseError {
    #[error("this is not valid isl notation for one set or relation")]
    Syntax,
    #[error("there is no parameter '{0}'")]
    UnknownParameter(String),
    #[error(
        "it is longer than {LONGEST_TEXT} bytes or has more than {DEEPEST_NESTING} levels of brackets, the limits"
    )]
    TooLarge,
    #[error("powers and rational sets are not supported")]
    Unsupported,
}

/// Refuses what isl would take too long over, or would read only the first part of.
fn screened(text: &str) -> std::result::Result<CString, ParseError> {
    let depths = text.chars().scan(0, |depth, letter| {
        *depth += i32::from("([".contains(letter)) - i32::from(")]".contains(letter));
        Some(*depth)
    });
    if text.len() > LONGEST_TEXT || depths.max() > Some(DEEPEST_NESTING) {
        return Err(ParseError::TooLarge);
    }
    let mut words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    if text.contains('^') || words.any(|word| word.eq_ignore_ascii_case("rat")) {
        return Err(ParseError::Unsupported);
    }
    match text.split_once('}') {
        Some((_, rest)) if matches!(rest.trim(), "" | ";") => Ok(c_string(text)),
        _ => Err(ParseError::Syntax),
    }
}

/// A relation as read: the first `inputs` dimensions of `pairs` are its left side.
pub struct Relation {
    pub pairs: Set,
    pub inputs: usize,
    pub from: Option<String>,
    pub to: Option<String>,
}

unsafe fn take_text(text: *mut c_char) -> Result<String> {
    unsafe {
        let owned = string(text);
        free(text.cast());
        owned.ok_or(Error)
    }
}

/// The indices of the parameters that constrain `set`; none if it is the result of a failure.
pub fn parameters_of(set: &Set) -> Vec<usize> {
    unsafe {
        let used = Set::own(set.context(), isl_set_drop_unused_params(set.give()), set.dims());
        let index = |position| numbered(string(isl_set_get_dim_name(used.raw, PARAM, position as _))).ok();
        (0..count(isl_set_dim(used.raw, PARAM)).unwrap_or(0)).filter_map(index).collect()
    }
}

impl Notation {
    fn named(&self, set: &Set) -> Result<Set> {
        unsafe {
            let indices: Vec<_> = self.0.iter().map(|(index, _)| *index).collect();
            let space = parameter_space(set.context(), &indices, None);
            let raw = isl_set_align_params(isl_set_drop_unused_params(set.give()), space);
            let mut named = Set::own(set.context(), raw, set.dims());
            for (position, (_, name)) in self.0.iter().enumerate() {
                named.raw = isl_set_set_dim_name(named.raw, PARAM, position as _, c_string(name).as_ptr());
            }
            count(isl_set_dim(named.raw, PARAM)).map(|_| named)
        }
    }

    /// Prints a set of instances of `tuple`, which may be empty, or without one a set of parameter values.
    pub fn set(&self, set: &Set, tuple: Option<&str>) -> Result<String> {
        unsafe {
            let raw = isl_set_detect_equalities(self.named(set)?.give());
            let raw = match tuple {
                Some("") => raw,
                Some(tuple) => isl_set_set_tuple_name(raw, c_string(tuple).as_ptr()),
                None => isl_set_params(raw),
            };
            take_text(isl_set_to_str(Owned::new(raw, isl_set_free)?.raw))
        }
    }

    /// Prints a relation whose left side has `inputs` dimensions.
    pub fn relation(&self, pairs: &Set, inputs: usize, from: &str, to: Option<&str>) -> Result<String> {
        unsafe {
            let mut map =
                isl_map_set_tuple_name(self.named(pairs)?.give_as_map(inputs), IN, c_string(from).as_ptr());
            if let Some(to) = to {
                map = isl_map_set_tuple_name(map, OUT, c_string(to).as_ptr());
            }
            take_text(isl_map_to_str(Owned::new(map, isl_map_free)?.raw))
        }
    }

    /// Gives the parameters of a set that was just read their inner names.
    unsafe fn adopt(&self, context: &Context, raw: Raw) -> std::result::Result<Set, ParseError> {
        unsafe {
            let raw = isl_set_drop_unused_params(isl_set_reset_tuple_id(isl_set_flatten(raw)));
            let dims = count(isl_set_dim(raw, SET));
            let mut set = Set::own(context, raw, dims.unwrap_or(0));
            let params = count(isl_set_dim(raw, PARAM)).map_err(|_| ParseError::Syntax)?;
            for position in 0..params {
                let name = string(isl_set_get_dim_name(set.raw, PARAM, position as _)).unwrap_or_default();
                let known = self.0.iter().find(|(_, other)| *other == name);
                let inner = format!("p{}", known.ok_or(ParseError::UnknownParameter(name))?.0);
                set.raw = isl_set_set_dim_name(set.raw, PARAM, position as _, c_string(&inner).as_ptr());
            }
            Ok(set)
        }
    }

    /// Reads a set and the name of its tuple.
    pub fn parse_set(
        &self,
        context: &Context,
        text: &str,
    ) -> std::result::Result<(Set, Option<String>), ParseError> {
        unsafe {
            let raw = isl_set_read_from_str(context.raw(), screened(text)?.as_ptr());
            if isl_set_is_params(raw) > 0 {
                return Ok((self.adopt(context, isl_set_from_params(raw))?, None));
            }
            let name = string(isl_set_get_tuple_name(raw));
            Ok((self.adopt(context, raw)?, name))
        }
    }

    /// Reads an expression in the parameters, which need no declaration. `None` unless it has one
    /// value for all of them.
    pub fn parse_expression(
        &self,
        context: &Context,
        text: &str,
    ) -> std::result::Result<Option<Poly>, ParseError> {
        let names: Vec<_> = self.0.iter().map(|(_, name)| name.as_str()).collect();
        let (values, _) = self.parse_set(context, &format!("[{}] -> {{ [({text})] }}", names.join(", ")))?;
        let everywhere = Set::new(context, 0, &Cond::TRUE).is_subset(&values.resize(0)) == Ok(true);
        let functions = values.as_functions(0).ok().flatten();
        Ok(functions.filter(|functions| everywhere && functions.len() == 1).and_then(|mut only| only.pop()))
    }

    pub fn parse_relation(&self, context: &Context, text: &str) -> std::result::Result<Relation, ParseError> {
        unsafe {
            let map = isl_map_read_from_str(context.raw(), screened(text)?.as_ptr());
            let inputs = count(isl_map_dim(map, IN)).map_err(|_| ParseError::Syntax)?;
            let (from, to) =
                (string(isl_map_get_tuple_name(map, IN)), string(isl_map_get_tuple_name(map, OUT)));
            Ok(Relation { pairs: self.adopt(context, isl_map_wrap(map))?, inputs, from, to })
        }
    }
}
