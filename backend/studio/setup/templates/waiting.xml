<Style>
  /* Relations' lines are drawn at 100. */
  .picker { z-index: 101 }
  /* The label that is active when an answer arrives is given to its mentions, so the mouse waits, for a while. */
  @keyframes picker-wait { from, to { --mouse: none; --waiting: .6; --late: none } }
  body:has(.lsf-requesting) { --late: block; animation: picker-wait 3s }
  body:has(input[name=find]:not(:placeholder-shown)) { --mouse: none; --waiting: .6 }
  body:has(.lsf-requesting, input[name=find]:not(:placeholder-shown))
    :is(.lsf-htx-richtext, .lsf-labels, .lsf-outliner, .lsf-outliner *) { pointer-events: var(--mouse, auto) !important }
  body:has(.lsf-requesting, input[name=find]:not(:placeholder-shown)) :is(.lsf-labels, .lsf-outliner) { opacity: var(--waiting, 1) }
  .picker::before { display: var(--late, none); position: absolute; top: -11px; left: 16px; z-index: 1; padding: 0 6px;
    font-size: 13px; line-height: 20px; background: inherit; color: var(--color-negative-content);
    content: "Curaloop has not answered. You can go on: an exact name or an id that you typed counts when you submit." }
  .picker:has(input[name=find]:not(:placeholder-shown))::before { display: block; color: inherit;
    content: "Press Enter, or empty this box, to use the mouse again." }
</Style>
