use super::*;

fn points(text: &str) -> Result<Vec<(u64, f64)>, PasteError> {
    let table = PastedTable::read(text)?;
    let traffic = table.traffic(0, table.likely_meaning(0))?;
    Ok(traffic.points.iter().map(|point| (point.at_ms, point.per_second)).collect())
}

/// 90, 1,200 and no messages in three minutes.
const CLEAN: [(u64, f64); 7] =
    [(0, 1.5), (60_000, 1.5), (60_000, 20.0), (120_000, 20.0), (120_000, 0.0), (180_000, 0.0), (180_000, 0.0)];

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let saved = [
        "09:00,90\n09:01,1200\n09:02,0",
        "\u{feff}Time,Count\r\n09:00,90\r\n09:01,\"1,200\"\r\n09:02,0\r\n\r\n",
        "sep=;\nOrders on 31.12.2026\n\nZeit;Anzahl\n09:00;90,0\n09:01;1.200,0\n09:02;0,0\nGesamt;1290",
        "Zeit;Anzahl;;\r09:00;90;;\r09:01;1.200;;\r09:02;;;\r;;;",
        "Time\tCount\n9:00 AM\t90\n9:01 AM\t1 200\n9:02 AM\tnull",
        " 09:00   90\n 09:01   1200\n 09:02   0",
        "\"Time\",\"Count\"\n\"09:02\",\"0\"\n\"09:01\",\"1200\"\n\"09:00\",\"90\"",
        "Date;Time;Count\n31.12.2026;09:00;90\n31.12.2026;09:01;1'200\n31.12.2026;09:02;0",
        "Series,Time,Value\nms1,09:00,90\nms1,09:01,1.2E+03\nms1,09:02,0",
        "2026-12-31 09:00:00 90\n2026-12-31 09:01:00 1200\n2026-12-31 09:02:00 0",
    ];
    for text in saved {
        assert_eq!(points(text), Ok(CLEAN.to_vec()), "{text}");
    }
}

#[test]
fn times_may_be_spelled_in_any_usual_way() {
    let spellings = [
        ["23:59", "0:00", "00:01:00.000"],
        ["11:59 PM", "12:00 AM", "12:01am"],
        ["2026-12-31T23:59:00Z", "2027-01-01T00:00:00.000Z", "2027-01-01T01:01:00+01:00"],
        ["31.12.2026 23:59", "01.01.2027 00:00", "1.1.2027 0:01"],
        ["12/31/26 11:59 PM", "1/1/27 12:00 AM", "1/1/27 12:01 AM"],
        ["01/02/2026 23:59", "02/02/2026 00:00", "02/02/2026 00:01"],
        ["02/01/2026 23:59", "02/02/2026 00:00", "02/02/2026 00:01"],
        ["Dec 31, 2026 @ 23:59:00.000", "Jan 1, 2027 @ 00:00:00.000", "Jan 1, 2027 @ 00:01:00.000"],
        ["Thu 31-Dec-2026 23:59 UTC", "Fri 01-Jan-2027 00:00 UTC", "Fri 01-Jan-2027 00:01 UTC"],
        ["9h00", "9h01", "9h02"],
        ["0 s", "1 min", "120s"],
        ["0", "60", "120"],
        ["1798761540", "1798761600", "1798761660"],
        ["1798761540000", "1798761600000", "1798761660000"],
        ["46387,375", "46387,3756944", "46387,3763889"],
    ];
    for [first, second, third] in spellings {
        assert_eq!(points(&format!("{first};90\n{second};1200\n{third};0")), Ok(CLEAN.to_vec()), "{first}");
    }
    assert_eq!(points("Minute,Count\n0,90\n1,1200\n2,0"), Ok(CLEAN.to_vec()));
    assert_eq!(points("Time (ms),Count\n0,90\n60000,1200\n120000,0"), Ok(CLEAN.to_vec()));
    assert_eq!(points("9 AM,3600\n10 AM,0").unwrap()[1], (3_600_000, 1.0));
}

#[test]
fn the_title_tells_rates_and_running_totals_from_counts() {
    assert_eq!(points("Time,msgs/s\n0,1.5\n60,20"), Ok(vec![(0, 1.5), (60_000, 20.0), (60_000, 0.0)]));
    assert_eq!(points("Time,Orders per minute\n0,90\n60,1200"), points("Time,TPS\n0,1.5\n60,20"));
    let totals = points("Time,MessagesReceivedCount\n0,500\n60,590\n120,1200\n180,1200").unwrap();
    assert_eq!(totals[..2], CLEAN[..2]);
    assert_eq!(points("Time,Cumulative\n0,5000\n60,90").unwrap()[0], (0, 1.5), "the counter began again");
}

#[test]
fn units_and_multiples_in_the_cells_count() {
    let plain = points("Time,TPS\n09:00,800\n09:01,1200");
    assert_eq!(points("Time,Orders\n09:00,800 req/s\n09:01,1.20 K req/s"), plain);
    assert_eq!(points("Time,Orders\n09:00,800/s\n09:01,1.2k/s"), plain);
    assert_eq!(points("Time;Orders\n09:00;48 K ops/min\n09:01;0,072 Mil ops/min"), plain);
    assert_eq!(points("Time,Orders per hour\n09:00,2.88M\n09:01,4320000"), plain);
    assert!(matches!(points("09:00,5 req/s\n09:01,250 m req/s"), Err(PasteError::Number(2, _))));
}

#[test]
fn each_column_of_numbers_can_be_chosen() {
    let table = PastedTable::read("Time,Host,In,Out\n09:00,a,60,120\n09:01,a,60,120").unwrap();
    assert_eq!(table.titles, ["In", "Out"]);
    assert_eq!(table.traffic(1, Meaning::Counts).unwrap().peak(), 2.0);
}

#[test]
fn what_cannot_be_read_is_named_with_its_line() {
    let cases = [
        ("", "two rows or more"),
        ("Time,Count\n09:00,5", "two rows or more"),
        ("Time,Count\n09:00,5\n\nnoon,5", "Line 4: \"noon\" is not a time"),
        ("09:00,5\n09:01,many", "Line 2: \"many\" is not a number"),
        ("09:00,5\n09:01,-5", "Line 2: \"-5\" is not a number"),
        ("09:00;1,5\n09:01;2.5", "Line 2: \"2.5\" is not a number"),
        ("09:00\t1,200\n09:01\t900", "Line 1: in \"1,200\", the mark could be"),
        ("09:00,5\n09:01,5\n09:01,5", "Line 3: its time does not follow"),
        ("Time,Rate\n09:00,1,5\n09:01,2,5", "If a comma is a decimal mark"),
        ("0,5\n1,5000000", "Line 2: that is more than the limit"),
    ];
    for (text, words) in cases {
        let refusal = points(text).unwrap_err().to_string();
        assert!(refusal.contains(words), "{text}: {refusal}");
    }
    let long: String = (0..=MAX_ROWS).map(|row| format!("{row},1\n")).collect();
    assert_eq!(points(&long), Err(PasteError::TooLong));
    assert!(points(long.split_once('\n').unwrap().1).unwrap().len() <= MAX_RATE_POINTS);
}

#[test]
fn no_mix_of_the_usual_pieces_makes_it_panic() {
    let pieces = [
        "09:00",
        "1",
        "am",
        "pm",
        ",",
        ";",
        "\n",
        "\n",
        " ",
        "\"",
        "é",
        "-",
        "+",
        "t",
        "1e308",
        "dec",
        "/",
        ".",
        "99999999999",
        "s",
    ];
    let mut state = 1_u64;
    let mut piece = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        pieces[(state >> 33) as usize % pieces.len()]
    };
    for _ in 0..5000 {
        let line: String = (0..3).map(|_| piece()).collect();
        let text = format!("{line},5\n{line}{},6\n{}", piece(), (0..6).map(|_| piece()).collect::<String>());
        assert!(points(&text).is_ok_and(|points| points.is_sorted_by_key(|point| point.0)) || points(&text).is_err());
    }
}
