//! isl's notation, with the names that users know parameters and statements by.
//!
//! SAFETY, for the whole file: each raw object is made here and handed to exactly one function
//! that takes it, or to an owner.

use super::convert::{c_string, numbered, parameter_space, string};
use super::ffi::*;
use super::{count, Context, Error, Owned, Result, Set};
use std::ffi::c_char;

/// The parameters of a model: each one's index and name, in printing order.
#[derive(Clone)]
pub struct Notation(pub Vec<(usize, String)>);

#[derive(Debug, thiserror::Error)]
pub enum ParseError {
    #[error("this is not valid isl notation for one set or relation")]
    Syntax,
    #[error("there is no parameter '{0}'")]
    UnknownParameter(String),
}

/// A relation as read: the first `inputs` dimensions of `pairs` are its left side.
pub struct Relation {
    pub pairs: Set,
    pub inputs: usize,
    pub from: Option<String>,
    pub to: Option<String>,
}

unsafe fn take_text(text: *mut c_char) -> Result<String> {
    let owned = string(text);
    free(text.cast());
    owned.ok_or(Error)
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

    /// Prints a set of instances of `tuple`, or without one a set of parameter values.
    pub fn set(&self, set: &Set, tuple: Option<&str>) -> Result<String> {
        unsafe {
            let raw = isl_set_detect_equalities(self.named(set)?.give());
            let raw = match tuple {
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

    /// Reads a set and the name of its tuple.
    pub fn parse_set(
        &self,
        context: &Context,
        text: &str,
    ) -> std::result::Result<(Set, Option<String>), ParseError> {
        unsafe {
            let raw = isl_set_read_from_str(context.raw(), c_string(text).as_ptr());
            if isl_set_is_params(raw) > 0 {
                return Ok((self.adopt(context, isl_set_from_params(raw))?, None));
            }
            let name = string(isl_set_get_tuple_name(raw));
            Ok((self.adopt(context, raw)?, name))
        }
    }

    pub fn parse_relation(&self, context: &Context, text: &str) -> std::result::Result<Relation, ParseError> {
        unsafe {
            let map = isl_map_read_from_str(context.raw(), c_string(text).as_ptr());
            let inputs = count(isl_map_dim(map, IN)).map_err(|_| ParseError::Syntax)?;
            let (from, to) =
                (string(isl_map_get_tuple_name(map, IN)), string(isl_map_get_tuple_name(map, OUT)));
            Ok(Relation { pairs: self.adopt(context, isl_map_wrap(map))?, inputs, from, to })
        }
    }
}
