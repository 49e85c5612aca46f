<Style>
  /* Lines run between the rows of the text. Neighbours take turns at several heights, so that none hides another. */
  .lsf-htx-richtext { line-height: $row; padding-top: 1.4em }
$heights
  .relations-overlay path[stroke] { stroke: var(--line) }
  .relations-overlay :is(marker path, rect[rx]) { fill: var(--line) }
  .relations-overlay marker { overflow: visible }
  .relations-overlay marker path { d: var(--arrow) }
  .relations-overlay rect[rx] { y: -6px; height: 11px; stroke: none }
  .relations-overlay text { font-size: 10px !important }
  .relations-overlay use { display: none }
  /* The Relations list calls mentions by their numbers. */
  .htx-highlight { position: relative }
  body:has(.lsf-relations) .htx-highlight[data-label]::before { content: attr(data-label); position: absolute;
    left: 0; top: 100%; font-size: 9px; line-height: 10px; white-space: nowrap; opacity: .75 }
</Style>
