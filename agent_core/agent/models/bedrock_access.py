"""Recognises the errors of an AWS account that hasn't been given access to a Bedrock model."""

# Their codes are AccessDenied and ResourceNotFound, as for many other causes, so only the text tells them apart.
_USE_CASE_FORM = (
    "This AWS account hasn't submitted Anthropic's use-case form. An administrator submits it once, "
    "from the model's page in the Bedrock console's model catalog. Ask again 15 minutes later."
)
_PAYMENT_METHOD = (
    "This AWS account can't subscribe to the model in AWS Marketplace, as it has no valid payment method. "
    "An administrator adds one in the Billing console."
)
_SUBSCRIPTION = (
    "This AWS account isn't subscribed to the model in AWS Marketplace. An administrator who is allowed "
    "aws-marketplace:Subscribe and aws-marketplace:ViewSubscriptions calls the model once, as in the "
    "Bedrock console's playground. Ask again a few minutes later."
)


def access_remedy(message: str) -> str | None:
    """Returns the cause and the remedy if AWS's error message is about first-time model access."""
    text = message.lower()
    if "use case details" in text:
        return _USE_CASE_FORM
    if "invalid_payment_instrument" in text:  # its message mentions the Marketplace too
        return _PAYMENT_METHOD
    if "aws-marketplace:" in text or "aws marketplace" in text:
        return _SUBSCRIPTION
    return None
