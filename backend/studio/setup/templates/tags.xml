<Style>
  /* A tag says what was suggested. The editor gives a style sheet no way to see a change of answer. */
  .htx-highlight { --tag: initial }
$tags  .htx-highlight::before { content: var(--tag) "\2060"; margin-right: 3px; padding: 0 4px; border-radius: 4px; font-size: 11px;
    font-weight: 600; vertical-align: 2px; color: var(--color-neutral-background); background: var(--color-neutral-content) }
</Style>
