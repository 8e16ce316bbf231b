-- A Pandoc filter for every page. styles.css acts on the classes that it adds.

local function imports_in(block)
  local code = block.t == "Div" and #block.content == 1 and block.content[1]
  if not (code and code.t == "CodeBlock" and code.classes:includes("cell-code")) then
    return nil
  end
  for line in code.text:gmatch("[^\n]+") do
    local first_word = line:match("^%S*") -- Empty on an indented line.
    if not pandoc.List({ "import", "from", "", ")" }):includes(first_word) and line ~= "if TYPE_CHECKING:" then
      return nil
    end
  end
  return code
end

-- Fold each run of cells that only import, so that a page opens on its question.
function Blocks(blocks)
  local kept, fold = pandoc.List(), nil
  for _, block in ipairs(blocks) do
    local code = imports_in(block)
    if code and fold then
      fold.text = fold.text .. "\n\n" .. code.text
    else
      fold = code
      if code then
        code.attributes["code-fold"], code.attributes["code-summary"] = "true", "Imports"
      end
      kept:insert(block)
    end
  end
  return kept
end

-- Mark solutions, whose output would otherwise show under the closed fold.
function Div(cell)
  local code = cell.content[1]
  if code and code.t == "CodeBlock" and code.attributes["code-summary"] == "Solution" then
    cell.classes:insert("answer")
    return cell
  end
end

-- Let the browser size a table's columns, and mark the cells that hold sentences.
function Table(grid)
  for _, column in ipairs(grid.colspecs) do
    column[2] = nil
  end
  for _, body in ipairs(grid.bodies) do
    for _, row in ipairs(body.body) do
      for _, cell in ipairs(row.cells) do
        if #pandoc.utils.stringify(cell.contents) > 50 then
          cell.contents = { pandoc.Div(cell.contents, { class = "sentence" }) }
        end
      end
    end
  end
  return grid
end
