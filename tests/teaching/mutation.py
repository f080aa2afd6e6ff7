"""Every version of a function that is one slip away from it."""

import ast
import copy

OPERATORS = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
}
CONFUSED = [
    {"sum", "mean", "max", "min"},
    {"argmin", "argmax"},
    {"minimum", "maximum"},
    {"std", "var"},
    {"log", "log2", "log10"},
    {"hstack", "vstack"},
    {"zeros", "ones"},
]


def slips(node, parameters):
    """What a student might write in this node's place."""
    match node:
        case ast.BinOp(left, operator, right):
            yield from (left, right)
            yield from (ast.BinOp(left, one(), right) for one in OPERATORS.get(type(operator), []))
        case ast.Constant(bool() as flag):
            yield ast.Constant(not flag)
        case ast.Constant(int() | float() as number):
            yield from (ast.Constant(number + 1), ast.Constant(number - 1))
        case ast.Name(name, ast.Load()) if name in parameters:
            yield from (ast.Name(other, ast.Load()) for other in parameters - {name})
        case (
            ast.Attribute(value, "T") | ast.UnaryOp(_, value) | ast.Subscript(value, _, ast.Load())
        ):
            yield value
        case ast.Attribute(value, name):
            others = (other for group in CONFUSED if name in group for other in group - {name})
            yield from (ast.Attribute(value, other, ast.Load()) for other in others)
        case ast.Call(function, arguments, keywords):
            yield from arguments[:1]
            for dropped in keywords:
                yield ast.Call(function, arguments, [one for one in keywords if one is not dropped])
            if len(arguments) > 2:
                for dropped in arguments:
                    kept = [one for one in arguments if one is not dropped]
                    yield ast.Call(function, kept, keywords)


class Replace(ast.NodeTransformer):
    def __init__(self, old, new):
        self.old, self.new = old, new

    def visit(self, node):
        return self.new if node is self.old else self.generic_visit(node)


def mutants(code):
    tree = ast.parse(code)
    parameters = {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    for node in ast.walk(tree):
        for slip in slips(node, parameters):
            yield ast.unparse(Replace(node, slip).visit(copy.deepcopy(tree, {id(node): node})))
