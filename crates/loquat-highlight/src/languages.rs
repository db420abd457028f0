//! The table of languages.

use crate::spans::*;
use crate::words::listed;

pub struct Syntax {
    /// The names on a code fence.
    names: &'static str,
    pub family: Family,
    /// Its strings and comments, from `spans`.
    pub spans: u32,
    /// The bits below.
    pub features: u32,
    /// `keywords|constants|types`.
    pub words: &'static str,
}

/// Which reader a language uses.
#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    Code,
    Console,
    Css,
    Diff,
    Docker,
    Ini,
    Make,
    Markdown,
    Markup,
    Shell,
    Yaml,
}

/// A capitalised name is a type.
pub const CAPITALS: u32 = 1 << 0;
/// Functions and members are capitalised too.
pub const CAPITAL_CALLS: u32 = 1 << 1;
/// Reserved words match in any letter case.
pub const ANY_CASE: u32 = 1 << 2;
/// Letters before a quote belong to the string.
pub const PREFIXES: u32 = 1 << 3;
/// `#[attributes]`.
pub const ATTRIBUTES: u32 = 1 << 4;
/// Macros, lifetimes and `r#"raw strings"#`.
pub const RUST: u32 = 1 << 5;
/// A name may hold `'`, which quotes only single characters.
pub const PRIMES: u32 = 1 << 6;
/// `/regular expressions/`.
pub const REGEXES: u32 = 1 << 7;
/// JSX.
pub const TAGS: u32 = 1 << 8;
/// A name before a colon is a key.
pub const KEYS: u32 = 1 << 9;
/// A string before a colon is a key.
pub const QUOTED_KEYS: u32 = 1 << 10;
/// A name before `=` at the start of a line is a key.
pub const SETTINGS: u32 = 1 << 11;
/// `#include` and its like.
pub const DIRECTIVES: u32 = 1 << 12;
/// `$variables`.
pub const DOLLARS: u32 = 1 << 13;
/// `$variables` inside double quotes.
pub const INTERPOLATES: u32 = 1 << 14;
/// `@decorators` or `@fields`.
pub const AT_NAMES: u32 = 1 << 15;
/// `:symbols`.
pub const SYMBOLS: u32 = 1 << 16;
/// `<<END` opens a here-document.
pub const HEREDOCS: u32 = 1 << 17;

pub static TYPESCRIPT: &Syntax = &LANGUAGES[0];
pub static CSS: &Syntax = &LANGUAGES[1];

pub fn find(name: &[u8]) -> Option<&'static Syntax> {
    LANGUAGES.iter().find(|syntax| listed(syntax.names, name))
}

const C_SPANS: u32 = SLASHES | BLOCK | DOUBLE | SINGLE;
const SCRIPT_WORDS: &str = "as async await break case catch class const continue default delete do else \
    export extends finally for from function if import in instanceof let new of \
    return static super switch this throw try typeof var void while yield abstract \
    declare enum implements interface keyof namespace private protected public \
    readonly satisfies type|true false null undefined NaN|any boolean never number \
    string unknown";
const SHELL_WORDS: &str = "if then else elif fi for while until do done case esac function return exit \
    export local select source";

static LANGUAGES: [Syntax; 36] = [
    Syntax {
        names: "typescript ts mts cts",
        family: Family::Code,
        spans: C_SPANS | TEMPLATE,
        features: CAPITALS | REGEXES | KEYS | AT_NAMES,
        words: SCRIPT_WORDS,
    },
    Syntax {
        names: "css scss sass less postcss",
        family: Family::Css,
        spans: SPACED_SLASHES | BLOCK | DOUBLE | SINGLE,
        features: 0,
        words: "",
    },
    Syntax {
        names: "javascript js jsx tsx mjs cjs node",
        family: Family::Code,
        spans: C_SPANS | TEMPLATE,
        features: CAPITALS | REGEXES | KEYS | AT_NAMES | TAGS,
        words: SCRIPT_WORDS,
    },
    Syntax {
        names: "python py python3 py3 starlark",
        family: Family::Code,
        spans: HASH | TRIPLE_DOUBLE | TRIPLE_SINGLE | DOUBLE | SINGLE,
        features: CAPITALS | PREFIXES | AT_NAMES,
        words: "and as assert async await break case class continue def del elif else except \
            finally for from global if import in is lambda match nonlocal not or pass raise \
            return self try while with yield|True False None|bool bytes dict float int list \
            set str tuple",
    },
    Syntax {
        names: "rust rs",
        family: Family::Code,
        spans: SLASHES | NESTED_BLOCK | LONG_DOUBLE,
        features: CAPITALS | PREFIXES | ATTRIBUTES | RUST,
        words: "as async await break const continue crate dyn else enum extern fn for if impl in \
            let loop match mod move mut pub ref return self static struct super trait type \
            unsafe use where while|true false|bool char str f32 f64 i8 i16 i32 i64 i128 \
            isize u8 u16 u32 u64 u128 usize",
    },
    Syntax {
        names: "go golang",
        family: Family::Code,
        spans: C_SPANS | RAW_BACKTICK,
        features: CAPITALS | CAPITAL_CALLS | KEYS,
        words: "break case chan const continue default defer else fallthrough for func go goto \
            if import interface map package range return select struct switch type var|true \
            false nil iota|any bool byte error float32 float64 int int32 int64 rune string \
            uint uint8 uint32 uint64",
    },
    Syntax {
        names: "java groovy gradle",
        family: Family::Code,
        spans: C_SPANS | TRIPLE_DOUBLE,
        features: CAPITALS | AT_NAMES,
        words: "abstract assert break case catch class continue def default do else enum extends \
            final finally for if implements import instanceof interface new package private \
            protected public record return sealed static super switch synchronized this \
            throw throws try var volatile while|true false null|boolean byte char double \
            float int long short void",
    },
    Syntax {
        names: "kotlin kt kts",
        family: Family::Code,
        spans: C_SPANS | TRIPLE_DOUBLE,
        features: CAPITALS | AT_NAMES | INTERPOLATES,
        words: "abstract as break by catch class companion const continue data do else enum \
            finally for fun if import in init inline interface internal is lateinit object \
            open override package private protected public return sealed super suspend this \
            throw try typealias val var when while|true false null",
    },
    Syntax {
        names: "swift",
        family: Family::Code,
        spans: SLASHES | NESTED_BLOCK | TRIPLE_DOUBLE | DOUBLE,
        features: CAPITALS | AT_NAMES | DIRECTIVES,
        words: "actor as async await break case catch class continue default defer do else enum \
            extension final for func guard if import in init inout is let mutating override \
            private protocol public return self some static struct super switch throw throws \
            try typealias var weak where while|true false nil",
    },
    Syntax {
        names: "c h objc objective-c objectivec",
        family: Family::Code,
        spans: C_SPANS,
        features: CAPITALS | DIRECTIVES | AT_NAMES,
        words: "break case const continue default do else enum extern for goto if inline return \
            sizeof static struct switch typedef union volatile while|true false NULL \
            nil|bool char double float int long short signed unsigned void size_t int32_t \
            int64_t uint8_t uint16_t uint32_t uint64_t",
    },
    Syntax {
        names: "cpp c++ cc cxx hpp cuda arduino",
        family: Family::Code,
        spans: C_SPANS | RAW_PARENS,
        features: CAPITALS | DIRECTIVES,
        words: "auto catch class constexpr decltype delete explicit friend namespace new \
            noexcept operator override private protected public template this throw try \
            typename using virtual break case const continue default do else enum extern for \
            goto if inline return sizeof static struct switch typedef union volatile \
            while|true false NULL nullptr|bool char double float int long short signed \
            unsigned void size_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t",
    },
    Syntax {
        names: "csharp c# cs",
        family: Family::Code,
        spans: C_SPANS | TRIPLE_DOUBLE | VERBATIM,
        features: CAPITALS | CAPITAL_CALLS | DIRECTIVES,
        words: "abstract as async await base break case catch class const continue default do \
            else enum event finally for foreach get if in init interface internal is lock \
            namespace new out override partial private protected public readonly record ref \
            return sealed set static struct switch this throw try typeof using var virtual \
            where while yield|true false null|bool byte char decimal double float int long \
            object string void",
    },
    Syntax {
        names: "php",
        family: Family::Code,
        spans: SLASHES | BLOCK | HASH | LONG_DOUBLE | LONG_SINGLE,
        features: CAPITALS | DOLLARS | INTERPOLATES | HEREDOCS | ATTRIBUTES,
        words: "abstract as break case catch class const continue declare default do echo else \
            elseif enum extends final finally fn for foreach function if implements \
            instanceof interface match namespace new private protected public readonly \
            require require_once return self static switch throw trait try use while \
            yield|true false null|array bool float int mixed string void",
    },
    Syntax {
        names: "ruby rb",
        family: Family::Code,
        spans: HASH | LONG_DOUBLE | SINGLE,
        features: CAPITALS | AT_NAMES | SYMBOLS | KEYS | REGEXES | HEREDOCS,
        words: "and begin break case class def do else elsif end ensure for if in include module \
            next not or private raise require rescue return self super then unless until \
            when while yield|true false nil",
    },
    Syntax {
        names: "shell sh bash zsh fish ksh",
        family: Family::Shell,
        spans: SPACED_HASH | LONG_DOUBLE | RAW_SINGLE,
        features: INTERPOLATES,
        words: SHELL_WORDS,
    },
    Syntax {
        names: "console terminal shell-session shellsession",
        family: Family::Console,
        spans: SPACED_HASH | DOUBLE | SINGLE,
        features: INTERPOLATES,
        words: SHELL_WORDS,
    },
    Syntax {
        names: "powershell pwsh ps1 ps",
        family: Family::Shell,
        spans: SPACED_HASH | ANGLE_HASH | RAW_DOUBLE | RAW_SINGLE,
        features: INTERPOLATES | ANY_CASE,
        words: "break catch class continue do else elseif exit finally for foreach function if \
            param return switch throw try while",
    },
    Syntax {
        names: "dockerfile docker containerfile",
        family: Family::Docker,
        spans: SPACED_HASH | DOUBLE | SINGLE,
        features: INTERPOLATES,
        words: "ADD ARG CMD COPY ENTRYPOINT ENV EXPOSE FROM HEALTHCHECK LABEL ONBUILD RUN SHELL \
            STOPSIGNAL USER VOLUME WORKDIR",
    },
    Syntax {
        names: "makefile make mk",
        family: Family::Make,
        spans: SPACED_HASH | DOUBLE | SINGLE,
        features: INTERPOLATES,
        words: "define else endef endif export ifdef ifeq ifndef ifneq include",
    },
    Syntax {
        names: "sql postgresql postgres psql pgsql mysql sqlite plsql tsql",
        family: Family::Code,
        spans: DASHES | BLOCK | RAW_SINGLE | DOUBLE,
        features: ANY_CASE | AT_NAMES,
        words: "add all alter and as asc begin between by cascade case check column commit \
            conflict constraint create cross database default delete desc distinct do drop \
            else end exists explain foreign from full function grant group having if ilike \
            in index inner insert into is join key left like limit not offset on or order \
            outer over partition primary recursive references replace return returning \
            returns right rollback select set table then trigger union unique update using \
            values view when where with|true false null|bigint boolean char date decimal \
            float int integer interval jsonb numeric serial text timestamp timestamptz uuid \
            varchar",
    },
    Syntax {
        names: "json jsonc json5 jsonl ndjson",
        family: Family::Code,
        spans: C_SPANS,
        features: QUOTED_KEYS | KEYS,
        words: "|true false null",
    },
    Syntax {
        names: "yaml yml",
        family: Family::Yaml,
        spans: SPACED_HASH | DOUBLE | SINGLE,
        features: ANY_CASE,
        words: "|true false null yes no ~",
    },
    Syntax {
        names: "toml ini cfg conf properties env dotenv editorconfig",
        family: Family::Ini,
        spans: SPACED_HASH | SEMICOLON | TRIPLE_DOUBLE | TRIPLE_SINGLE | DOUBLE | SINGLE,
        features: ANY_CASE,
        words: "|true false",
    },
    Syntax {
        names: "html htm xhtml xml svg vue svelte xaml plist",
        family: Family::Markup,
        spans: MARKUP_COMMENT | CDATA,
        features: 0,
        words: "",
    },
    Syntax {
        names: "markdown md mdx",
        family: Family::Markdown,
        spans: MARKUP_COMMENT,
        features: 0,
        words: "",
    },
    Syntax { names: "diff patch", family: Family::Diff, spans: 0, features: 0, words: "" },
    Syntax {
        names: "lua luau",
        family: Family::Code,
        spans: LUA_COMMENT | DASHES | LUA_STRING | DOUBLE | SINGLE,
        features: 0,
        words: "and break do else elseif end for function goto if in local not or repeat return \
            self then until while|true false nil",
    },
    Syntax {
        names: "r",
        family: Family::Code,
        spans: HASH | LONG_DOUBLE | LONG_SINGLE,
        features: 0,
        words: "break else for function if in next repeat return while|TRUE FALSE NULL NA NaN \
            Inf",
    },
    Syntax {
        names: "scala sbt",
        family: Family::Code,
        spans: SLASHES | NESTED_BLOCK | TRIPLE_DOUBLE | DOUBLE,
        features: CAPITALS | AT_NAMES | INTERPOLATES | PRIMES,
        words: "abstract case catch class def do else enum extends final finally for given if \
            implicit import lazy match new object override package private protected return \
            sealed super then this throw trait try type using val var while with yield|true \
            false null",
    },
    Syntax {
        names: "dart",
        family: Family::Code,
        spans: C_SPANS | TRIPLE_DOUBLE | TRIPLE_SINGLE,
        features: CAPITALS | AT_NAMES | INTERPOLATES | KEYS,
        words: "abstract as async await break case catch class const continue default do else \
            enum extends factory final finally for get if implements import in is late mixin \
            new required return static super switch this throw try var while with yield|true \
            false null|bool double dynamic int num void",
    },
    Syntax {
        names: "elixir ex exs",
        family: Family::Code,
        spans: HASH | TRIPLE_DOUBLE | LONG_DOUBLE | SINGLE,
        features: CAPITALS | AT_NAMES | SYMBOLS | KEYS,
        words: "after alias and case catch cond def defmacro defmodule defp defstruct do else \
            end fn for if import in not or raise receive require rescue try unless use when \
            with|true false nil",
    },
    Syntax {
        names: "haskell hs elm",
        family: Family::Code,
        spans: DASHES | HASKELL_COMMENT | DOUBLE,
        features: CAPITALS | PRIMES,
        words: "as case class data deriving do else if import in instance let module newtype of \
            qualified then type where|True False",
    },
    Syntax {
        names: "graphql gql",
        family: Family::Code,
        spans: HASH | TRIPLE_DOUBLE | DOUBLE,
        features: CAPITALS | AT_NAMES | DOLLARS | KEYS,
        words: "directive enum extend fragment implements input interface mutation on query \
            scalar schema subscription type union|true false null|ID",
    },
    Syntax {
        names: "hcl terraform tf tfvars",
        family: Family::Code,
        spans: HASH | SLASHES | BLOCK | DOUBLE,
        features: SETTINGS | INTERPOLATES | HEREDOCS,
        words: "data dynamic for if in locals module output provider resource terraform \
            variable|true false null|bool number string",
    },
    Syntax {
        names: "protobuf proto",
        family: Family::Code,
        spans: C_SPANS,
        features: CAPITALS,
        words: "enum import map message oneof option optional package repeated required reserved \
            returns rpc service stream syntax|true false|bool bytes double float int32 int64 \
            string uint32 uint64",
    },
    Syntax {
        names: "zig",
        family: Family::Code,
        spans: SLASHES | DOUBLE | SINGLE,
        features: CAPITALS | AT_NAMES,
        words: "and break catch comptime const continue defer else enum errdefer error fn for if \
            inline or orelse pub return struct switch test try union var while|true false \
            null undefined|bool f32 f64 i32 i64 u8 u16 u32 u64 usize void",
    },
];
