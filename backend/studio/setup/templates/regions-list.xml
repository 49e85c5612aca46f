<Style>
  /* Room in the Regions list for as many concepts as possible. */
  .lsf-tabs-panel:has(.lsf-info):has(+ .lsf-tabs-panel :is(.lsf-outliner, .lsf-relations)) { height: 150px !important }
  .lsf-tabs-panel:has(.lsf-info) + .lsf-tabs-panel:has(.lsf-outliner, .lsf-relations) { height: calc(100% - 150px) !important }
  .lsf-info .lsf-detailed-region__content:has(.lsf-detailed-region__result), .lsf-info .p-6 { display: none }
  .lsf-outliner :is(.lsf-tree-iconEle, .lsf-outliner-item__index) { display: none !important }
  .lsf-outliner :is(.lsf-tree__node, .lsf-tree-node-content-wrapper, .lsf-ocr, .lsf-ocr *) { padding-block: 0 !important; margin-block: 0 !important }
  .lsf-outliner :is(.lsf-outliner-item__content, .lsf-outliner-item__control, button:not(.lsf-view-controls *)) { height: 20px !important; min-height: 0; line-height: 20px }
  .lsf-outliner .lsf-ocr input { height: 19px; min-height: 0; font-size: 12px; border-color: transparent; background: none }
  .lsf-outliner .lsf-ocr input::placeholder { color: var(--color-negative-content); font-style: italic }
</Style>
