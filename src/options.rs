//! The user's options, and the one table that defines them.
//!
//! Each row is both `-polytile-NAME[=VALUE]` on the host's command line and `NAME[=VALUE]` in
//! `POLYTILE_OPTIONS`. Nothing here knows LLVM: settings arrive as text.

use std::ops::RangeInclusive;
use std::path::PathBuf;

/// How a basic block is divided into statements.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Granularity {
    /// One statement for each store.
    #[default]
    Store,
    /// One statement for each basic block.
    Block,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// Skip every profitability test. Safety checks stay.
    pub force: bool,
    /// Overrides the cache tile sizes; from 1 to 65536.
    pub tile_size: Option<u32>,
    pub parallel: bool,
    pub no_heap: bool,
    pub statements: Granularity,
    pub jscop_dir: PathBuf,
    /// The optimizer writes each model as JScop first.
    pub export_jscop: bool,
    /// The postfix of the JScop files to import, which may be empty.
    pub import_jscop: Option<String>,
    /// Comma-separated patterns of function names; see [`Options::selects`].
    pub only: Option<String>,
    /// The compiled program reports at exit how often each nest ran optimized.
    pub report: bool,
    /// Print remarks on stderr, for hosts that show none.
    pub remarks: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            force: false,
            tile_size: None,
            parallel: false,
            no_heap: false,
            statements: Granularity::default(),
            jscop_dir: PathBuf::from("."),
            export_jscop: false,
            import_jscop: None,
            only: None,
            report: false,
            remarks: false,
        }
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum OptionError {
    #[error("unknown option '{name}'; did you mean '{nearest}'?")]
    Unknown { name: String, nearest: &'static str },
    #[error("option '{name}' takes {expected}, but has no value")]
    MissingValue { name: &'static str, expected: &'static str },
    #[error("option '{name}' takes {expected}, not '{value}'")]
    BadValue { name: &'static str, expected: &'static str, value: String },
}

/// One row of [`TABLE`].
pub struct Definition {
    pub name: &'static str,
    /// What `--help` shows for the value.
    pub value_name: &'static str,
    pub help: &'static str,
    pub needs_value: bool,
    /// The values it accepts, in words.
    expected: &'static str,
    /// Gives `None` for a value that it does not accept. An absent value is the empty string.
    store: fn(&mut Options, &str) -> Option<()>,
}

const TILE_SIZES: RangeInclusive<u32> = 1..=65536;

pub static TABLE: [Definition; 11] = [
    switch("force", "Skip every profitability test", |options, value| set_switch(&mut options.force, value)),
    Definition {
        name: "tile-size",
        value_name: "N",
        help: "Override the cache tile sizes",
        needs_value: true,
        expected: "a whole number from 1 to 65536",
        store: |options, value| {
            options.tile_size = Some(value.parse().ok().filter(|size| TILE_SIZES.contains(size))?);
            Some(())
        },
    },
    switch("parallel", "Use threads; link with -fopenmp", |options, value| {
        set_switch(&mut options.parallel, value)
    }),
    switch("no-heap", "Never allocate scratch memory", |options, value| {
        set_switch(&mut options.no_heap, value)
    }),
    Definition {
        name: "statements",
        value_name: "store|block",
        help: "Make one statement of each store (the default) or of each basic block",
        needs_value: true,
        expected: "'store' or 'block'",
        store: |options, value| {
            options.statements = match value {
                "store" => Granularity::Store,
                "block" => Granularity::Block,
                _ => return None,
            };
            Some(())
        },
    },
    Definition {
        name: "jscop-dir",
        value_name: "DIR",
        help: "Where JScop files are read and written",
        needs_value: true,
        expected: "a directory",
        store: |options, value| {
            options.jscop_dir = value.into();
            Some(())
        },
    },
    switch("export-jscop", "Write each model as a JScop file before optimizing", |options, value| {
        set_switch(&mut options.export_jscop, value)
    }),
    Definition {
        name: "import-jscop",
        value_name: "POSTFIX",
        help: "Apply the JScop files, whose names end in .jscop or .jscop.POSTFIX",
        needs_value: false,
        expected: "a file name postfix without '/'",
        store: |options, value| (!value.contains('/')).then(|| options.import_jscop = Some(value.to_owned())),
    },
    Definition {
        name: "only",
        value_name: "NAME,...",
        help: "Work only on the functions with these symbol names; * matches any text",
        needs_value: true,
        expected: "function names separated by commas",
        store: |options, value| {
            value.split(',').all(|name| !name.is_empty()).then(|| options.only = Some(value.to_owned()))
        },
    },
    switch(
        "report",
        "Make the program report at exit how often each nest ran optimized",
        |options, value| set_switch(&mut options.report, value),
    ),
    switch("remarks", "Print remarks on stderr, for hosts that show none", |options, value| {
        set_switch(&mut options.remarks, value)
    }),
];

const fn switch(
    name: &'static str,
    help: &'static str,
    store: fn(&mut Options, &str) -> Option<()>,
) -> Definition {
    Definition {
        name,
        value_name: "true|false",
        help,
        needs_value: false,
        expected: "'true' or 'false'",
        store,
    }
}

fn set_switch(switch: &mut bool, value: &str) -> Option<()> {
    *switch = match value {
        "" | "true" | "1" => true,
        "false" | "0" => false,
        _ => return None,
    };
    Some(())
}

impl Options {
    /// Applies one `NAME` or `NAME=VALUE`. An empty value is the same as none.
    pub fn set(&mut self, word: &str) -> Result<(), OptionError> {
        let (name, value) = word.split_once('=').unwrap_or((word, ""));
        let Some(definition) = TABLE.iter().find(|definition| definition.name == name) else {
            return Err(OptionError::Unknown { name: name.to_owned(), nearest: nearest_name(name) });
        };
        let Definition { name, expected, needs_value, store, .. } = *definition;
        if needs_value && value.is_empty() {
            return Err(OptionError::MissingValue { name, expected });
        }
        store(self, value).ok_or_else(|| OptionError::BadValue { name, expected, value: value.to_owned() })
    }

    /// Applies words separated by white space. A later word wins.
    pub fn set_all(&mut self, words: &str) -> Result<(), OptionError> {
        words.split_whitespace().try_for_each(|word| self.set(word))
    }

    /// Whether the `only` filter lets the function with this symbol name through.
    pub fn selects(&self, name: &str) -> bool {
        self.only.as_ref().is_none_or(|patterns| patterns.split(',').any(|pattern| matches(pattern, name)))
    }
}

fn nearest_name(name: &str) -> &'static str {
    // The prefix is a likely slip in the variable, and would swamp the comparison.
    let name = name.trim_start_matches('-').trim_start_matches("polytile-");
    let likeness = |candidate: &str| strsim::jaro_winkler(name, candidate);
    let names = TABLE.iter().map(|definition| definition.name);
    names.max_by(|left, right| likeness(left).total_cmp(&likeness(right))).expect("the table has rows")
}

fn matches(pattern: &str, name: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = name.strip_prefix(head).and_then(|name| name.strip_suffix(tail));
    // The earliest occurrence of each piece leaves the most room for those after it.
    between
        .and_then(|text| middle.split('*').try_fold(text, |text, piece| Some(text.split_once(piece)?.1)))
        .is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(words: &str) -> Result<Options, OptionError> {
        let mut options = Options::default();
        options.set_all(words).map(|()| options)
    }

    fn complaint(words: &str) -> String {
        parse(words).unwrap_err().to_string()
    }

    #[test]
    fn blank_text_gives_the_defaults() {
        let options = parse(" \t\n").unwrap();
        assert_eq!(options, Options::default());
        assert_eq!(options.jscop_dir, PathBuf::from("."));
    }

    #[test]
    fn each_option_sets_its_own_field() {
        let base = Options::default;
        for (word, expected) in [
            ("force", Options { force: true, ..base() }),
            ("tile-size=65536", Options { tile_size: Some(65536), ..base() }),
            ("parallel=true", Options { parallel: true, ..base() }),
            ("no-heap", Options { no_heap: true, ..base() }),
            ("statements=block", Options { statements: Granularity::Block, ..base() }),
            ("jscop-dir=a/b=c", Options { jscop_dir: "a/b=c".into(), ..base() }),
            ("export-jscop", Options { export_jscop: true, ..base() }),
            ("import-jscop", Options { import_jscop: Some(String::new()), ..base() }),
            ("import-jscop=tuned", Options { import_jscop: Some("tuned".into()), ..base() }),
            ("only=f,g*", Options { only: Some("f,g*".into()), ..base() }),
            ("report", Options { report: true, ..base() }),
            ("remarks=1", Options { remarks: true, ..base() }),
        ] {
            assert_eq!(parse(word), Ok(expected), "{word}");
        }
    }

    #[test]
    fn a_later_word_wins() {
        let options = parse("force tile-size=4 force=false tile-size=1").unwrap();
        assert_eq!(options, Options { tile_size: Some(1), ..Options::default() });
    }

    #[test]
    fn an_unknown_option_names_the_nearest() {
        assert_eq!(complaint("force tilesize=4"), "unknown option 'tilesize'; did you mean 'tile-size'?");
        for (typed, nearest) in
            [("froce", "force"), ("-polytile-report", "report"), ("import", "import-jscop")]
        {
            assert_eq!(parse(typed), Err(OptionError::Unknown { name: typed.into(), nearest }));
        }
    }

    #[test]
    fn a_bad_value_says_what_is_accepted() {
        assert_eq!(complaint("statements=bb"), "option 'statements' takes 'store' or 'block', not 'bb'");
        assert_eq!(complaint("jscop-dir="), "option 'jscop-dir' takes a directory, but has no value");
        for word in [
            "tile-size=0",
            "tile-size=65537",
            "tile-size=-1",
            "tile-size=4x",
            "force=maybe",
            "only=f,",
            "import-jscop=../x",
        ] {
            assert!(matches!(parse(word), Err(OptionError::BadValue { .. })), "{word}");
        }
    }

    #[test]
    fn the_filter_matches_whole_names_with_wildcards() {
        assert!(Options::default().selects("anything"));
        let options = parse("only=gemm,*conv*2d*,ab*ba").unwrap();
        for name in ["gemm", "conv2d", "_Z8convolve2dPf", "abba", "ab_ba"] {
            assert!(options.selects(name), "{name}");
        }
        for name in ["sgemm", "gemm2", "2dconv", "aba", ""] {
            assert!(!options.selects(name), "{name}");
        }
    }
}
