//! A function gives the same on a column, where its kernel runs, as on constants, which its own body folds.

use super::run;
use crate::QueryRunner;

const INTEGERS: &str = "0, 1, -1, 7, -7, 127, -128, 2147483647, -2147483648, NULL";
const LONGS: &str = "0, 3, -1, 9223372036854775807, -9223372036854775808, NULL";
const DECIMALS: &str = "0, 1.25, -0.01, 999.99, -999.99, NULL";
const WIDE: &str = "1, -3, 99999999999999999999999999999999999999, 12345678901234567890123, NULL";
const DOUBLES: &str = "0, '-0.0', 1.5, 'NaN', 'Infinity', 1e308, NULL";
const STRINGS: &str = r"'', 'a', 'abc', 'a%c', 'é😀z', 'a\nc', 'a\\c', 'ABC', NULL";
const DATES: &str = "'2024-02-29', '1969-12-31', '0001-01-01', '9999-12-31', NULL";

/// Each type, its values, and the expressions in which `@` stands for one of them.
const CASES: [(&str, &str, &str); 7] = [
    (
        "INT",
        INTEGERS,
        "@ + 1; 5 - @; @ * @; @ % 3; 7 % @; @ % -1; CAST(@ AS STRING); CAST(@ AS TINYINT); CAST(@ AS DECIMAL(5,2)); \
        CAST(@ AS DECIMAL(20,2)); @ * 1.5; try_add(@, 1); left('abc', @)",
    ),
    (
        "BIGINT",
        LONGS,
        "@ + @; @ - 1; @ * -1; @ % -1; CAST(@ AS INT); CAST(@ AS DECIMAL(38,0)); CAST(@ AS DECIMAL(38,30))",
    ),
    (
        "DECIMAL(5,2)",
        DECIMALS,
        "@ + @; @ - 0.125; 3 - @; @ * @; @ * 3; CAST(@ AS DECIMAL(4,2)); CAST(@ AS DECIMAL(9,4)); CAST(@ AS DECIMAL(5,1))",
    ),
    ("DECIMAL(38,0)", WIDE, "@ + @; @ - 1; @ * @; @ + 0.5; @ * 0.1234567; CAST(@ AS DECIMAL(38,10))"),
    ("DOUBLE", DOUBLES, "@ + 1; @ - @; @ * @; @ * -1"),
    (
        "STRING",
        STRINGS,
        r"concat(@, '-', @); @ || NULL; left(@, 2); right(@, 2); left(@, 0); right(@, -1); right(@, 9); @ LIKE 'a%'; \
        @ LIKE 'a_c'; @ LIKE '%_z'; @ LIKE ''; @ LIKE '%'; @ LIKE 'a.c'; @ LIKE 'a%%c'; @ LIKE 'a\%c'; @ LIKE 'a\\c'",
    ),
    ("DATE", DATES, "year(@); month(@); day(@); dayofmonth(@)"),
];

#[test]
fn a_kernel_changes_no_result_and_no_error() {
    let runner = QueryRunner::default();
    let answer = |sql: &str| {
        let rows = run(&runner, sql).map_err(|error| error.class.name)?;
        Ok(Vec::from_iter(rows.rows.iter().map(|row| format!("{:?}: {}", row[0], rows.columns[0].data_type))))
    };
    for (data_type, values, expressions) in CASES {
        let values = Vec::from_iter(values.split(", ").map(|value| format!("CAST({value} AS {data_type})")));
        for expression in expressions.replace("\\\n", "").split(';') {
            let on_column = |values: &[&String]| {
                let rows = Vec::from_iter(values.iter().map(|value| format!("({value})"))).join(", ");
                answer(&format!("SELECT {} FROM VALUES {rows} AS t(x)", expression.replace('@', "x")))
            };
            let (mut valid, mut expected) = (Vec::new(), Vec::new());
            for value in &values {
                let folded: Result<_, &str> = answer(&expression.replace('@', value));
                assert_ne!(folded, Err("PARSE_SYNTAX_ERROR"), "{expression}");
                assert_eq!(on_column(&[value]), folded, "{expression} of {value}");
                valid.extend(folded.is_ok().then_some(value));
                expected.extend(folded.into_iter().flatten());
            }
            assert_eq!(on_column(&valid), Ok(expected), "{expression}");
        }
    }
}
