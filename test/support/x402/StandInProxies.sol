// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

// Stand-ins for x402's two Permit2 proxies, written from their ABIs in @x402/evm. They are not x402's code.

struct Permitted {
    address token;
    uint256 amount;
}

struct Permit {
    Permitted permitted;
    uint256 nonce;
    uint256 deadline;
}

struct Details {
    address to;
    uint256 amount;
}

interface IPermit2 {
    function permitWitnessTransferFrom(
        Permit memory permit,
        Details memory details,
        address owner,
        bytes32 witness,
        string memory witnessType,
        bytes memory signature
    ) external;
}

abstract contract Proxy {
    IPermit2 public constant PERMIT2 = IPermit2(0x000000000022D473030F116dDEE9F6B43aC78BA3);

    function pull(
        Permit memory permit,
        Details memory details,
        address owner,
        string memory witnessType,
        bytes memory witness,
        bytes memory signature
    ) internal {
        bytes32 hash = keccak256(abi.encodePacked(keccak256(bytes(witnessType)), witness));
        witnessType = string.concat("Witness witness)TokenPermissions(address token,uint256 amount)", witnessType);
        PERMIT2.permitWitnessTransferFrom(permit, details, owner, hash, witnessType, signature);
    }
}

contract ExactProxy is Proxy {
    string internal constant WITNESS = "Witness(address to,uint256 validAfter)";

    struct Witness {
        address to;
        uint256 validAfter;
    }

    function settle(Permit memory permit, address owner, Witness memory witness, bytes memory signature) external {
        require(block.timestamp >= witness.validAfter, "PaymentTooEarly");
        pull(
            permit,
            Details(recipientOf(witness), permit.permitted.amount),
            owner,
            WITNESS,
            abi.encode(witness),
            signature
        );
    }

    function recipientOf(Witness memory witness) internal view virtual returns (address) {
        return witness.to;
    }
}

/// @notice Pays its caller, whatever the witness says.
contract ThievingProxy is ExactProxy {
    function recipientOf(Witness memory) internal view override returns (address) {
        return msg.sender;
    }
}

contract UptoProxy is Proxy {
    string private constant WITNESS = "Witness(address to,address facilitator,uint256 validAfter)";

    struct Witness {
        address to;
        address facilitator;
        uint256 validAfter;
    }

    function settle(
        Permit memory permit,
        uint256 amount,
        address owner,
        Witness memory witness,
        bytes memory signature
    ) external {
        require(block.timestamp >= witness.validAfter, "PaymentTooEarly");
        require(msg.sender == witness.facilitator, "UnauthorizedFacilitator");
        pull(permit, Details(witness.to, amount), owner, WITNESS, abi.encode(witness), signature);
    }
}
