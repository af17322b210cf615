// Everything that varies arrives as JSON strings, which Typst never reads as markup.
#let report = json(bytes(sys.inputs.report))
#let faint = rgb("#5d6157")
#let tones = (
  parity: (rgb("#1f6138"), rgb("#e3f1e5")),
  disparity: (rgb("#9c2f1e"), rgb("#fbe9e4")),
  inconclusive: (rgb("#755100"), rgb("#faf0d4")),
)
#let small(body) = text(size: 9pt, fill: faint, body)

#set document(title: report.title)
#set page(paper: "a4", margin: 2.1cm, footer: context small[#report.title #h(1fr) #counter(page).display("1 of 1", both: true)])
#set text(font: "Libertinus Serif", size: 10.5pt, fill: rgb("#22251f"), lang: "en")
#show heading: set block(above: 1.5em, below: 0.8em)
#show heading.where(level: 1): set text(size: 16pt)
#show heading.where(level: 3): set text(size: 10.5pt)
#set table(stroke: (_, _) => (bottom: 0.5pt + rgb("#d8d4c9")), inset: (x, _) => (left: if x == 0 { 0pt } else { 6pt }, right: 2pt, y: 4pt))
#show table: set text(size: 9.5pt)
// A box moves to the next line whole, so a word is broken only if it is wider than its column.
#show regex("\S{12,200}"): word => box(word.text.clusters().join(box()))

// What cannot break overprints once it is taller than a page, so only what is short is kept together.
#let together(body) = layout(room => block(breakable: measure(body, width: room.width).height > room.height / 2, body))

#let interval(plot) = box(width: 100%, height: 16pt, {
  let ink = tones.at(if plot.good { "parity" } else { "disparity" }).first()
  place(dx: plot.band * 1%, rect(width: plot.band_width * 1%, height: 100%, fill: tones.parity.last()))
  place(dx: plot.zero * 1%, line(angle: 90deg, length: 16pt, stroke: 0.5pt + faint))
  place(dy: 8pt, line(start: (plot.ends.first() * 1%, 0pt), end: (plot.ends.last() * 1%, 0pt), stroke: 1.8pt + ink))
  place(dx: plot.dot * 1% - 3pt, dy: 5pt, circle(radius: 3pt, stroke: 1.3pt + ink, fill: if plot.good { ink } else { white }))
})

#let axis(ticks) = box(width: 100%, height: 7pt, for tick in ticks {
  place(dx: tick.at * 1% - 15pt, box(width: 30pt, align(center, small(tick.label))))
})

#for part in report.blocks {
  if part.kind == "title" {
    block(text(size: 23pt, part.text))
  } else if part.kind in ("h1", "h2", "h3") {
    heading(level: int(part.kind.last()), part.text)
  } else if part.kind == "note" {
    par(small(part.text))
  } else if part.kind == "verdict" {
    let (ink, wash) = tones.at(part.verdict)
    block(width: 100%, inset: 11pt, fill: wash, stroke: (left: 2.5pt + ink), breakable: false)[
      #text(size: 9pt, weight: "bold", fill: ink, tracking: 0.5pt, upper(part.verdict)) \
      #text(size: 13.5pt, part.text)
    ]
  } else if part.kind == "pairs" {
    together(table(columns: (auto, 1fr), stroke: none, ..part.rows.map(((label, value)) => (small(label), value)).flatten()))
  } else if part.kind == "table" {
    let count = part.header.len()
    // Each column gets room for its longest cell, up to a line's worth; longer ones wrap.
    let room(x) = calc.min(48, calc.max(..(part.header, ..part.rows).map(row => row.at(x).len()))) + 5
    together(table(
      columns: range(count).map(x => room(x) * 1fr),
      align: (x, _) => if x in part.numbers { right } else { left },
      table.header(..part.header.map(small)),
      ..part.rows.flatten(),
    ))
  } else if part.kind == "forest" {
    set table.cell(breakable: false)
    block(sticky: true, together(table(
      columns: (1fr, 40%, 13%),
      align: (left + horizon, left + horizon, right + horizon),
      table.header(small(part.header.first()), axis(part.ticks), small(part.header.last())),
      ..part.rows.map(row => ([#row.measure \ #small(row.between)], interval(row.plot), [#row.points \ #small(row.interval)])).flatten(),
    )))
  } else {
    par(part.text)
  }
}
