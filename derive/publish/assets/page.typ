#set page(paper: "a4", margin: 1in, numbering: "1")
#set text(font: "New Computer Modern", size: 11pt, lang: "en")
#set par(spacing: 0.95em)
#show heading.where(level: 1): set text(size: 16pt)
#show heading.where(level: 2): set text(size: 12pt)
#show heading: set block(above: 1.5em, below: 0.9em)
#set table(stroke: none, inset: (x: 8pt, y: 4pt))
#set table.hline(stroke: 0.5pt)
#show table: set text(size: 10pt)

// A formula in a row, at display size, and no wider than the room that it has.
#let fitted(body, room) = context {
  let natural = measure(body).width
  if natural > room { box(scale(room / natural * 100%, reflow: true, box(width: natural + 1pt, body))) } else { body }
}
#let shown(cell) = if cell.func() == math.equation { box(math.equation(math.display(cell.body))) } else { cell }
#show math.equation.where(block: true): it => layout(size => align(center, fitted(it, size.width)))

// Rows of a left side, a formula and a remark. The remark drops below a formula that leaves it no room.
#let rows(cells, flush) = layout(size => {
  let lead = cell => if flush { strong(cell) } else { shown(cell) }
  let column = calc.max(..cells.map(row => measure(lead(row.at(0))).width))
  let remark = cell => text(size: 9.5pt, fill: luma(70), cell)
  for (head, formula, reason) in cells {
    let spare = column - measure(lead(head)).width
    block(spacing: 0.85em, breakable: false, width: 100%, {
      set text(top-edge: "bounds", bottom-edge: "bounds")
      box(height: 0.75em, width: 0pt)
      if flush { strong(head) + h(spare + 2em) } else { h(spare) + shown(head) + h(0.28em) }
      if formula.func() == math.equation { fitted(shown(formula), size.width - column - if flush { 24pt } else { 4pt }) } else { formula }
      if reason != [] {
        let used = column + measure(shown(formula)).width + measure(remark(reason)).width + 3em.to-absolute()
        if used > size.width { linebreak() }
        h(1fr) + box(remark(reason))
      }
    })
  }
})
#let working(..cells) = pad(left: 1em, y: 0.2em, rows(cells.pos(), false))
#let results(..cells) = block(stroke: 0.5pt + luma(120), inset: 10pt, radius: 2pt, width: 100%, rows(cells.pos(), true))

